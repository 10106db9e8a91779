//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// From n on, a mask of the last n of 16 bytes.
DATA lastBytes<>+0(SB)/8, $0
DATA lastBytes<>+8(SB)/8, $0
DATA lastBytes<>+16(SB)/8, $-1
DATA lastBytes<>+24(SB)/8, $-1
GLOBL lastBytes<>(SB), RODATA|NOPTR, $32

#define SPLAT(word, reg) MOVQ $word, AX; VMOVQ AX, reg; VPBROADCASTQ reg, reg

// func readAVX2(data []byte, cells []kernel.Span, ints []int64, scales []uint8, lengthMask uint64) (seen uint32)
TEXT ·readAVX2(SB), NOSPLIT, $0-108
	MOVQ    data_base+0(FP), SI
	MOVQ    cells_base+24(FP), R8
	MOVQ    ints_base+48(FP), R9
	MOVQ    scales_base+72(FP), R10
	POPCNTQ lengthMask+96(FP), R11
	LEAQ    lastBytes<>(SB), R12
	SPLAT(0x3030303030303030, X8)  // '0'
	SPLAT(0x7676767676767676, X9)  // takes whatever is above 9 past 127
	SPLAT(0x010a010a010a010a, X10) // 10, 1
	SPLAT(0x0001006400010064, X11) // 100, 1
	SPLAT(0x0001271000012710, X12) // 10000, 1
	XORL    R13, R13               // seen
	XORL    DI, DI                 // row
	JMP     test

cell:
	MOVQ  (R8)(DI*8), AX
	BZHIQ R11, AX, CX // length
	SHRXQ R11, AX, AX // offset
	LEAQ  -1(CX), DX
	CMPQ  DX, $16
	JAE   unread
	LEAQ  (AX)(CX*1), BX // end
	CMPQ  BX, $16
	JB    unread
	CMPQ  BX, data_len+8(FP)
	JA    unread

	XORL  DX, DX
	CMPB  (SI)(AX*1), $0x2d
	SETEQ DX // minus
	SUBQ  DX, CX
	JZ    unread
	VPXOR -16(SI)(BX*1), X8, X0
	VPAND (R12)(CX*1), X0, X0

	VPADDUSB  X9, X0, X1
	VPMOVMSKB X1, AX
	TESTL     AX, AX
	JZ        digits // and the scale in AX is 0

	// One byte may be a point, with a digit beside it. Those before it move up.
	BLSRL     AX, R14
	JNZ       unread
	CMPQ      CX, $1
	JEQ       unread
	TZCNTL    AX, AX
	ADDQ      AX, BX
	CMPB      -16(SI)(BX*1), $0x2e
	JNE       unread
	XORL      $15, AX
	VMOVDQU   (R12)(AX*1), X2
	VPSLLDQ   $1, X0, X1
	VPBLENDVB X2, X0, X1, X0

digits:
	MOVB       AX, (R10)(DI*1)
	BTSL       AX, R13
	VPMADDUBSW X10, X0, X0
	VPMADDWD   X11, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   X12, X0, X0
	VMOVQ      X0, AX
	MOVL       AX, BX
	SHRQ       $32, AX
	IMULQ      $100000000, BX
	ADDQ       BX, AX
	SUBQ       DX, AX
	NEGQ       DX
	XORQ       DX, AX
	MOVQ       AX, (R9)(DI*8)

next:
	INCQ DI

test:
	CMPQ DI, cells_len+32(FP)
	JB   cell
	MOVL R13, seen+104(FP)
	RET

unread:
	MOVB $const_Unread, (R10)(DI*1)
	BTSL $(const_Unread&31), R13
	JMP  next
