//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A cell reads 64 bytes behind its head, and writes them behind a copy and a tag.
#define MARGIN 80

// CANDIDATE turns the offset in AX into a candidate, and keeps the better in BX.
#define CANDIDATE \
	MOVQ      R9, CX              \
	SUBQ      AX, CX              \
	VPCMPEQB  (SI)(CX*1), X0, X1  \
	VPMOVMSKB X1, CX              \
	NOTL      CX                  \
	TZCNTL    CX, CX              \
	SHLL      $16, CX             \
	XORL      $0xffff, AX         \
	ORL       CX, AX              \
	CMPL      AX, BX              \
	CMOVLHI   AX, BX

#define LOOKUP(i) \
	MOVQ    (SI)(R9*1), AX                                   \
	MOVQ    8(SI)(R9*1), CX                                  \
	ANDQ    (cellEncoder_masks+16*i)(R8), AX                 \
	ANDQ    (cellEncoder_masks+16*i+8)(R8), CX               \
	IMULQ   R13, AX                                          \
	XORQ    AX, CX                                           \
	IMULQ   R13, CX                                          \
	SHRQ    $(64-const_tableBits), CX                        \
	LEAQ    (cellEncoder_tables+(2<<const_tableBits)*i)(R8)(CX*2), CX \
	MOVWLZX (CX), DX                                         \
	MOVW    R9, (CX)                                         \
	MOVL    R9, AX                                           \
	SUBL    DX, AX                                           \
	MOVWLZX AX, AX

// func shortCellsAVX2(e *cellEncoder)
// SI src, R9 at, R11 its limit; DI the place in out, R12 its limit; R10 the size of a cell.
TEXT ·shortCellsAVX2(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), R8
	MOVQ cellEncoder_src(R8), SI
	MOVQ (cellEncoder_src+8)(R8), R11
	SUBQ $MARGIN, R11
	MOVQ cellEncoder_out(R8), DI
	MOVQ (cellEncoder_out+8)(R8), R12
	LEAQ -MARGIN(DI)(R12*1), R12
	ADDQ cellEncoder_d(R8), DI
	MOVQ cellEncoder_at(R8), R9
	MOVQ cellEncoder_lastSize(R8), R10
	MOVQ $0x9e3779b97f4a7c15, R13

loop:
	CMPQ    R9, R11
	JGE     done
	CMPQ    DI, R12
	JGE     done
	MOVL    (SI)(R9*1), DX
	CMPL    DX, $(const_longestShortLiteral-4)
	JA      done
	MOVWLZX R10, AX
	LEAL    4(DX), R10

	VMOVDQU (SI)(R9*1), X0
	XORL    BX, BX
	CANDIDATE
	LOOKUP(0)
	CANDIDATE
	LOOKUP(1)
	CANDIDATE

	// BX the length, DX the offset.
	MOVL    BX, DX
	NOTL    DX
	SHRL    $16, BX
	CMPL    BX, R10
	CMOVLHI R10, BX
	CMPL    BX, $4
	JB      unmatched
	ANDL    $0xffff, DX
	JZ      unmatched

	// AX the far form of the copy, CX the near one.
	MOVL    DX, AX
	SHLL    $8, AX
	MOVWLZX AX, CX
	LEAL    (const_copy2-4)(AX)(BX*4), AX
	LEAL    (const_copy1-16)(CX)(BX*4), CX
	MOVL    DX, R14
	SHRL    $8, R14
	SHLL    $5, R14
	ORL     R14, CX
	LEAL    4(BX), R14
	SHRL    $4, R14
	SHRL    $11, DX
	ORL     R14, DX
	CMOVLEQ CX, AX
	MOVL    AX, (DI)
	CMPL    DX, $1
	SBBQ    $-3, DI

rest:
	LEAQ    (R9)(BX*1), CX
	VMOVDQU (SI)(CX*1), Y1
	VMOVDQU 32(SI)(CX*1), Y2
	MOVL    R10, DX
	SUBL    BX, DX
	LEAL    -4(DX*4), AX
	MOVB    AX, (DI)
	VMOVDQU Y1, 1(DI)
	VMOVDQU Y2, 33(DI)
	ADDQ    DX, DI
	CMPL    DX, $1
	SBBQ    $-1, DI      // the tag counts unless the literal is empty
	ADDQ    R10, R9
	JMP     loop

unmatched:
	XORL BX, BX
	JMP  rest

done:
	SUBQ cellEncoder_out(R8), DI
	MOVQ DI, cellEncoder_d(R8)
	MOVQ R9, cellEncoder_at(R8)
	MOVQ R10, cellEncoder_lastSize(R8)
	VZEROUPPER
	RET
