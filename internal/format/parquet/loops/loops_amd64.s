//go:build !purego

#include "textflag.h"

// V0 holds flip, and V1 and V2 the least and the greatest of each lane.
#define EXTREMES(xor, min, max, store, size, V0, V1, V2, V3) \
	MOVQ  values_base+0(FP), SI \
	MOVQ  values_len+8(FP), CX  \
	ADDQ  SI, CX                \
	xor   V2, V2, V2            \
	JMP   test                  \
loop:                           \
	xor   (SI), V0, V3          \
	min   V3, V1, V1            \
	max   V3, V2, V2            \
	ADDQ  $size, SI             \
test:                           \
	CMPQ  SI, CX                \
	JB    loop                  \
	MOVQ  lows_base+32(FP), AX  \
	MOVQ  highs_base+56(FP), BX \
	store V1, (AX)              \
	store V2, (BX)              \
	VZEROUPPER

// func extremes32AVX2(values []byte, flip uint64, lows, highs []byte)
TEXT ·extremes32AVX2(SB), NOSPLIT, $0-80
	MOVQ         flip+24(FP), AX
	VMOVQ        AX, X0
	VPBROADCASTD X0, Y0
	VPCMPEQD     Y1, Y1, Y1
	EXTREMES(VPXOR, VPMINUD, VPMAXUD, VMOVDQU, 32, Y0, Y1, Y2, Y3)
	RET

// func extremes64AVX512(values []byte, flip uint64, lows, highs []byte)
TEXT ·extremes64AVX512(SB), NOSPLIT, $0-80
	MOVQ         flip+24(FP), AX
	VPBROADCASTQ AX, Z0
	VPTERNLOGQ   $0xff, Z1, Z1, Z1
	EXTREMES(VPXORQ, VPMINUQ, VPMAXUQ, VMOVDQU64, 64, Z0, Z1, Z2, Z3)
	RET

// How many cells ahead one is prefetched, and the bits of a span's length.
#define AHEAD 48
#define LENGTH_BITS 28

// SI data, R8 spans, CX their count, BX the current one.
#define PREFETCH_CELL \
	LEAQ       AHEAD(BX), AX    \
	CMPQ       AX, CX           \
	CMOVQGE    BX, AX           \
	MOVQ       (R8)(AX*8), AX   \
	SHRQ       $LENGTH_BITS, AX \
	PREFETCHT0 (SI)(AX*1)       \
	PREFETCHT0 15(SI)(AX*1)

// func firstWordsBMI(out []uint64, data []byte, spans []kernel.Span) int
TEXT ·firstWordsBMI(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ data_base+24(FP), SI
	MOVQ data_len+32(FP), R9
	MOVQ spans_base+48(FP), R8
	MOVQ spans_len+56(FP), CX
	SUBQ $8, R9
	MOVL $8, R10
	XORL BX, BX

loop:
	CMPQ       BX, CX
	JGE        done
	PREFETCH_CELL

	MOVQ    (R8)(BX*8), AX
	MOVL    AX, DX
	SHRQ    $LENGTH_BITS, AX
	CMPQ    AX, R9
	JG      done
	ANDL    $((1<<LENGTH_BITS)-1), DX
	CMPL    DX, R10
	CMOVLHI R10, DX
	SHLL    $3, DX
	BZHIQ   DX, (SI)(AX*1), AX
	BSWAPQ  AX
	MOVQ    AX, (DI)(BX*8)
	INCQ    BX
	JMP     loop

done:
	MOVQ BX, ret+72(FP)
	RET

// func cellsFast(out, data []byte, spans []kernel.Span) (size, done int)
TEXT ·cellsFast(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), R10
	LEAQ -68(DI)(R10*1), R10
	MOVQ data_base+24(FP), SI
	MOVQ data_len+32(FP), R9
	SUBQ $64, R9
	MOVQ spans_base+48(FP), R8
	MOVQ spans_len+56(FP), CX
	XORL BX, BX

loop:
	CMPQ BX, CX
	JGE  done
	CMPQ DI, R10
	JG   done
	PREFETCH_CELL

	MOVQ   (R8)(BX*8), AX
	MOVL   AX, DX
	SHRQ   $LENGTH_BITS, AX
	CMPQ   AX, R9
	JG     done
	ANDL   $((1<<LENGTH_BITS)-1), DX
	MOVL   DX, (DI)
	MOVUPS (SI)(AX*1), X0
	MOVUPS X0, 4(DI)
	CMPL   DX, $16
	JBE    next
	CMPL   DX, $64
	JA     done
	MOVUPS 16(SI)(AX*1), X1
	MOVUPS 32(SI)(AX*1), X2
	MOVUPS 48(SI)(AX*1), X3
	MOVUPS X1, 20(DI)
	MOVUPS X2, 36(DI)
	MOVUPS X3, 52(DI)

next:
	LEAQ 4(DI)(DX*1), DI
	INCQ BX
	JMP  loop

done:
	SUBQ out_base+0(FP), DI
	MOVQ DI, size+72(FP)
	MOVQ BX, done+80(FP)
	RET

// STEPS takes the arguments in DI, CX, SI and Y0.
#define STEPS(size, SUBTRACT) \
	XORL     AX, AX             \
	JMP      test               \
loop:                           \
	VMOVDQU  size(SI)(AX*1), Y1 \
	SUBTRACT (SI)(AX*1), Y1, Y1 \
	SUBTRACT Y0, Y1, Y1         \
	VMOVDQU  Y1, (DI)(AX*1)     \
	ADDQ     $32, AX            \
test:                           \
	CMPQ     AX, CX             \
	JB       loop               \
	VZEROUPPER

// func steps32AVX2(out, values []byte, least uint64)
TEXT ·steps32AVX2(SB), NOSPLIT, $0-56
	MOVQ         out_base+0(FP), DI
	MOVQ         out_len+8(FP), CX
	MOVQ         values_base+24(FP), SI
	VMOVQ        least+48(FP), X0
	VPBROADCASTD X0, Y0
	STEPS(4, VPSUBD)
	RET

// func steps64AVX2(out, values []byte, least uint64)
TEXT ·steps64AVX2(SB), NOSPLIT, $0-56
	MOVQ         out_base+0(FP), DI
	MOVQ         out_len+8(FP), CX
	MOVQ         values_base+24(FP), SI
	VMOVQ        least+48(FP), X0
	VPBROADCASTQ X0, Y0
	STEPS(8, VPSUBQ)
	RET
