//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// How many bytes ahead the cells are prefetched. They mostly lie in order.
#define STREAM 2048

#define SPLAT(value, z) \
	MOVQ         $(value), AX \
	VPBROADCASTQ AX, z

#define DIGIT_CONSTANTS \
	SPLAT(const_MaxSpan, Z16) \
	SPLAT(1, Z17) \
	SPLAT(8, Z18) \
	SPLAT(64, Z20) \
	SPLAT(0x3030303030303030, Z21) \
	SPLAT(0x0909090909090909, Z22) \
	SPLAT(0x010a010a010a010a, Z23) \
	SPLAT(0x0001006400010064, Z24) \
	SPLAT(10000, Z25) \
	VMOVDQU64 ·powersOfTen(SB), Z30

// DIGITS is the Go function of that name. It takes chunks and lengths of at
// most 8, leaves the numbers in out and the shifts in Z7, and clears in K2 the
// lanes that are not all digits.
#define DIGITS(chunks, lengths, out) \
	VPSLLQ     $3, lengths, Z7 \
	VPSUBQ     Z7, Z20, Z7     \
	VPXORQ     Z21, chunks, out \
	VPSLLVQ    Z7, out, out    \
	VPSUBUSB   Z22, out, Z8    \
	VPTESTNMQ  Z8, Z8, K2, K2  \
	VPMADDUBSW Z23, out, out   \
	VPMADDWD   Z24, out, out   \
	VPSRLQ     $32, out, Z8    \
	VPMULUDQ   Z25, out, out   \
	VPADDQ     Z8, out, out

// func keyWordsAVX512(words []uint64, data []byte, spans []Span) (done int, seen uint64)
TEXT ·keyWordsAVX512(SB), NOSPLIT, $0-88
	MOVQ         words_base+0(FP), DI
	MOVQ         data_base+24(FP), DX
	MOVQ         data_len+32(FP), AX
	MOVQ         spans_base+48(FP), SI
	MOVQ         spans_len+56(FP), CX
	ANDQ         $-8, CX
	SUBQ         $const_MaxDigits, AX
	VPBROADCASTQ AX, Z15                // the last offset that is safe to read at
	DIGIT_CONSTANTS
	SPLAT(const_MaxDigits, Z19)
	SPLAT(0x0f, Z26)
	SPLAT(const_ShortForm, Z27)
	SPLAT(const_MissingWord, Z28)
	VPSLLQ       $63, Z17, Z29          // SpanForm
	VPXORQ       Z14, Z14, Z14          // every word
	KXORB        K7, K7, K7             // any missing
	XORL         BX, BX
	JMP          test

loop:
	MOVQ       (SI)(BX*8), AX
	SHRQ       $const_lengthBits, AX
	PREFETCHT0 STREAM(DX)(AX*1)
	VMOVDQU64  (SI)(BX*8), Z0
	VPSRLQ     $const_lengthBits, Z0, Z1 // offsets
	VPANDQ     Z16, Z0, Z2               // lengths
	VPSUBQ     Z17, Z2, Z3
	VPCMPUQ    $1, Z19, Z3, K2           // from 1 to MaxDigits long
	VPCMPQ     $6, Z15, Z1, K2, K1
	KORTESTB   K1, K1
	JNZ        done
	VPXORQ     Z4, Z4, Z4
	KMOVB      K2, K1
	VPGATHERQQ (DX)(Z1*1), K1, Z4
	VPMINUQ    Z18, Z2, Z5
	DIGITS(Z4, Z5, Z6)
	VPSLLVQ    Z7, Z4, Z9
	VPSRLVQ    Z7, Z9, Z9                // the bytes of a short cell

	// Among digits, only a zero has no low bits.
	VPTESTMQ   Z26, Z4, K3
	VPTESTNMQ  Z3, Z3, K4
	KORB       K3, K4, K3
	KANDB      K3, K2, K2
	VPCMPUQ    $6, Z18, Z2, K2, K3       // more digits to come
	KORTESTB   K3, K3
	JZ         choose
	VPXORQ     Z10, Z10, Z10
	KMOVB      K3, K1
	VPGATHERQQ 8(DX)(Z1*1), K1, Z10
	VPSUBQ     Z5, Z2, Z11
	DIGITS(Z10, Z11, Z12)
	VPERMQ     Z30, Z3, Z13
	VPMULUDQ   Z13, Z6, Z13
	VPADDQ     Z12, Z13, K3, Z6

choose:
	VPTESTNMQ  Z0, Z0, K4
	KORB       K4, K7, K7
	VPORQ      Z29, Z0, Z0
	VPCMPUQ    $1, Z18, Z2, K3
	VPSLLQ     $56, Z2, Z2
	VPTERNLOGQ $0xfe, Z27, Z2, Z9
	VMOVDQA64  Z9, K3, Z0
	VMOVDQA64  Z6, K2, Z0
	VMOVDQA64  Z28, K4, Z0
	VMOVDQU64  Z0, (DI)(BX*8)
	VPORQ      Z0, Z14, Z14
	ADDQ       $8, BX

test:
	CMPQ BX, CX
	JB   loop

done:
	XORL     AX, AX
	MOVQ     $const_MissingBit, DX
	KORTESTB K7, K7
	CMOVQNE  DX, AX
	MOVQ     AX, DX
	BTSQ     $63, DX
	VPMOVQ2M Z14, K1
	KORTESTB K1, K1
	CMOVQNE  DX, AX
	MOVQ     BX, done+72(FP)
	MOVQ     AX, seen+80(FP)
	VZEROUPPER
	RET

// CELLS loads 16 bytes of every other cell from the first on. Gathers would take twice as long.
#define CELLS(first, x, z) \
	SHRXQ        R9, (8*first)(SI)(BX*8), AX      \
	SHRXQ        R9, (8*first+16)(SI)(BX*8), R10  \
	SHRXQ        R9, (8*first+32)(SI)(BX*8), R11  \
	SHRXQ        R9, (8*first+48)(SI)(BX*8), R12  \
	VMOVDQU      (DX)(AX*1), x                    \
	VINSERTI32X4 $1, (DX)(R10*1), z, z            \
	VINSERTI32X4 $2, (DX)(R11*1), z, z            \
	VINSERTI32X4 $3, (DX)(R12*1), z, z            \
	PREFETCHT0   STREAM(DX)(AX*1)                 \
	PREFETCHT0   STREAM(DX)(R10*1)                \
	PREFETCHT0   STREAM(DX)(R11*1)                \
	PREFETCHT0   STREAM(DX)(R12*1)

// func numeralsAVX512(coefficients []int64, scales []uint8, data []byte, spans []Span) int
//
// K2 has the cells that may yet be numerals, K3 those with a minus, and K4 those with a point.
TEXT ·numeralsAVX512(SB), NOSPLIT, $0-104
	MOVQ         coefficients_base+0(FP), DI
	MOVQ         scales_base+24(FP), R8
	MOVQ         data_base+48(FP), DX
	MOVQ         data_len+56(FP), AX
	MOVQ         spans_base+72(FP), SI
	MOVQ         spans_len+80(FP), CX
	ANDQ         $-8, CX
	SUBQ         $const_numeralWindow, AX
	VPBROADCASTQ AX, Z15                     // the last offset that is safe to read at
	DIGIT_CONSTANTS
	SPLAT(0xff, Z26)
	SPLAT(0x2d, Z27)
	SPLAT(0x2e2e2e2e2e2e2e2e, Z28)
	SPLAT(0x30, Z29)
	VPXORQ       Z31, Z31, Z31
	MOVL $const_lengthBits, R9
	XORL         BX, BX
	JMP          test

loop:
	VMOVDQU64  (SI)(BX*8), Z0
	VPSRLQ     $const_lengthBits, Z0, Z1
	VPANDQ     Z16, Z0, Z2
	VPCMPQ     $6, Z15, Z1, K1
	KORTESTB   K1, K1
	JNZ        done
	CELLS(0, X0, Z0)
	CELLS(1, X1, Z1)
	VPUNPCKLQDQ Z1, Z0, Z4 // first
	VPUNPCKHQDQ Z1, Z0, Z11
	VMOVDQA64  Z4, Z10
	VMOVDQA64  Z2, Z1 // end
	VPANDQ     Z26, Z4, Z0
	VPCMPEQQ   Z27, Z0, K3
	VPSRLQ     $8, Z4, K3, Z4
	VPSUBQ     Z17, Z2, K3, Z2               // length
	VPCMPEQB   Z28, Z4, K1
	VPMOVM2B   K1, Z0
	VPSUBQ     Z17, Z0, Z3
	VPANDNQ    Z3, Z0, Z0
	VPOPCNTQ   Z0, Z0
	VPSRLQ     $3, Z0, Z0                    // the bytes before a point
	VPMINUQ    Z18, Z2, Z5                   // tail
	VPSUBQ     Z5, Z2, Z3                    // head
	VPCMPUQ    $1, Z5, Z0, K4
	VMOVDQA64  Z0, K4, Z3
	VPSUBQ     Z0, Z2, K4, Z5
	VPSUBQ     Z17, Z5, K4, Z5
	VPSUBQ     Z17, Z5, Z9
	VPCMPUQ    $1, Z18, Z9, K2           // tail is from 1 to 8
	VPCMPUQ    $1, Z18, Z3, K2, K2           // head is at most 7
	VMOVDQA64  Z0, K4, Z2                    // the digits of the whole part
	VPTESTMQ   Z2, Z2, K2, K2
	VPANDQ     Z26, Z4, Z0
	VPCMPEQQ   Z29, Z0, K1
	VPCMPUQ    $4, Z17, Z2, K1, K1           // a leading zero
	KANDNB     K2, K1, K2
	VPSUBQ     Z5, Z1, Z1
	VPCMPEQQ   Z18, Z1, K1
	VPSLLQ     $3, Z1, Z1
	VPSHRDVQ   Z1, Z11, Z10
	VMOVDQA64  Z11, K1, Z10
	DIGITS(Z4, Z3, Z6)
	DIGITS(Z10, Z5, Z12)
	VPERMQ     Z30, Z9, Z13
	VPMULUDQ   Z13, Z6, Z6
	VPADDQ     Z12, Z6, Z6
	VPTESTNMQ  Z6, Z6, K3, K1                // minus zero
	KANDNB     K2, K1, K2
	VPSUBQ     Z6, Z31, K3, Z6
	VMOVDQU64  Z6, (DI)(BX*8)
	VMOVDQA64.Z Z5, K4, Z5
	VPBLENDMQ  Z5, Z26, K2, Z5
	VPMOVQB    Z5, (R8)(BX*1)
	ADDQ       $8, BX

test:
	CMPQ BX, CX
	JB   loop

done:
	MOVQ BX, ret+96(FP)
	VZEROUPPER
	RET
