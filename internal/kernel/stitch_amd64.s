//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// How many rows ahead a cell is prefetched.
#define AHEAD 24

#define FOLD(op, z, y, x) \
	VEXTRACTI64X4 $1, z, Y0   \
	op            Y0, y, y    \
	VEXTRACTI128  $1, y, X0   \
	op            X0, x, x    \
	VPSRLDQ       $8, x, X0   \
	op            X0, x, x

// func extentAVX512(spans []Span) (size, end int)
TEXT ·extentAVX512(SB), NOSPLIT, $0-40
	MOVQ         spans_base+0(FP), SI
	MOVQ         spans_len+8(FP), CX
	MOVQ         $const_MaxSpan, AX
	VPBROADCASTQ AX, Z1
	VPXORQ       Z2, Z2, Z2
	VPXORQ       Z3, Z3, Z3
	JMP          test

loop:
	VMOVDQU64 (SI), Z0
	VPANDQ    Z0, Z1, Z4
	VPSRLQ    $const_lengthBits, Z0, Z0
	VPADDQ    Z4, Z2, Z2
	VPADDQ    Z4, Z0, Z0
	VPMAXUQ   Z0, Z3, Z3
	ADDQ      $64, SI

test:
	SUBQ  $8, CX
	JGE   loop
	FOLD(VPADDQ, Z2, Y2, X2)
	FOLD(VPMAXUQ, Z3, Y3, X3)
	VMOVQ X2, size+24(FP)
	VMOVQ X3, end+32(FP)
	VZEROUPPER
	RET

// func stitchAVX2(out []byte, strands []Strand, rows int)
TEXT ·stitchAVX2(SB), NOSPLIT, $0-56
	MOVQ   out_base+0(FP), DI
	MOVQ   strands_base+24(FP), R8
	MOVQ   strands_len+32(FP), R9
	IMUL3Q $Strand__size, R9, R9
	ADDQ   R8, R9
	MOVQ   rows+48(FP), R10
	DECQ   R10                     // the last row
	XORL   BX, BX

row:
	MOVQ    R8, R11
	LEAQ    AHEAD(BX), R12
	CMPQ    R12, R10
	CMOVQGT R10, R12

cell:
	MOVQ       Strand_Data(R11), SI
	MOVQ       Strand_Spans(R11), DX
	MOVQ       (DX)(R12*8), AX
	SHRQ       $const_lengthBits, AX
	PREFETCHT0 (SI)(AX*1)
	PREFETCHT0 63(SI)(AX*1)
	MOVQ       (DX)(BX*8), CX
	MOVQ       CX, AX
	SHRQ       $const_lengthBits, AX
	ANDL       $const_MaxSpan, CX
	ADDQ       AX, SI
	XORL       AX, AX

block:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU 32(SI)(AX*1), Y1
	VMOVDQU Y0, (DI)(AX*1)
	VMOVDQU Y1, 32(DI)(AX*1)
	ADDQ    $64, AX
	CMPQ    AX, CX
	JB      block
	ADDQ    CX, DI
	MOVQ    Strand_After(R11), AX
	MOVB    AX, (DI)
	ADDQ    Strand_Gap(R11), DI
	ADDQ    $Strand__size, R11
	CMPQ    R11, R9
	JB      cell
	INCQ    BX
	CMPQ    BX, R10
	JLE     row
	VZEROUPPER
	RET
