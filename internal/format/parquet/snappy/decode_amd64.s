//go:build !purego

#include "textflag.h"

// An element reads and writes at most 64 bytes, behind a tag.
#define MARGIN 66

// func decodeShort(out, src []byte, d, s int, tags *[256]uint64) (nextD, nextS int)
TEXT ·decodeShort(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), R8
	MOVQ out_len+8(FP), R10
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R11
	MOVQ d+48(FP), DI
	MOVQ tags+64(FP), R9
	SUBQ $MARGIN, R10
	LEAQ -MARGIN(SI)(R11*1), R11
	ADDQ s+56(FP), SI

	CMPQ    SI, R11
	JGE     done
	MOVBLZX (SI), AX

loop:
	CMPQ SI, R11
	JGE  done
	CMPQ DI, R10
	JGE  done

	// AX the tag, BX its entry, DX the offset, which is 0 for a literal.
	MOVQ    (R9)(AX*8), BX
	MOVL    4(R9)(AX*8), DX
	ANDL    1(SI), DX
	MOVWLZX 2(R9)(AX*8), CX
	ORL     CX, DX
	MOVBLZX BH, CX
	CMPL    DX, CX
	JB      done
	MOVQ    DI, R12
	SUBQ    DX, R12
	JB      done

	// R12 where the bytes are. The next tag is loaded from both places where it
	// may be, since the time from one tag to the next is what limits the loop.
	ADDQ    R8, R12
	INCQ    SI
	MOVL    AX, R13
	SHRL    $2, R13
	MOVBLZX 1(SI)(R13*1), CX
	LEAQ    1(SI)(R13*1), R13
	ANDL    $3, AX
	CMOVQEQ SI, R12
	MOVBLZX (SI)(AX*1), DX
	LEAQ    (SI)(AX*1), SI
	CMOVQEQ R13, SI
	CMOVLEQ CX, DX
	MOVL    DX, AX

	MOVBLZX BL, BX
	MOVUPS  (R12), X0
	MOVUPS  16(R12), X1
	MOVUPS  X0, (R8)(DI*1)
	MOVUPS  X1, 16(R8)(DI*1)
	CMPL    BX, $32
	JA      long
	ADDQ    BX, DI
	JMP     loop

long:
	MOVUPS 32(R12), X2
	MOVUPS 48(R12), X3
	MOVUPS X2, 32(R8)(DI*1)
	MOVUPS X3, 48(R8)(DI*1)
	ADDQ   BX, DI
	JMP    loop

done:
	SUBQ src_base+24(FP), SI
	MOVQ DI, nextD+72(FP)
	MOVQ SI, nextS+80(FP)
	RET
