//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// Both classifiers keep: SI text, CX words, BX word index, R8..R11 the four
// bitmaps, R12 and R13 the break and line feed counts, R14 and DI the quotes
// and carriage returns seen.
#define CLASSIFY_SETUP \
	SHRQ $6, CX              \
	MOVQ Marks_Quote(AX), R8 \
	MOVQ Marks_Break(AX), R9 \
	MOVQ Marks_LF(AX), R10   \
	MOVQ Marks_CR(AX), R11   \
	XORL BX, BX              \
	XORL R12, R12            \
	XORL R13, R13            \
	XORL R14, R14            \
	XORL DI, DI

#define STORE_SEEN(bitmap, seen) \
	MOVQ AX, (bitmap)(BX*8) \
	ORQ  AX, seen

#define STORE_COUNTED(bitmap, count) \
	MOVQ    AX, (bitmap)(BX*8) \
	POPCNTQ AX, AX             \
	ADDQ    AX, count

// AX holds the high bits seen, DX the tally.
#define CLASSIFY_FINISH \
	ORQ  R14, tally_quote(DX)     \
	ORQ  DI, tally_cr(DX)         \
	ORQ  AX, tally_nonASCII(DX)   \
	ADDQ R12, tally_breaks(DX)    \
	ADDQ R13, tally_lineFeeds(DX) \
	VZEROUPPER

#define SPLAT(value, x, y) \
	MOVL         value, AX \
	VMOVD        AX, x     \
	VPBROADCASTB x, y

// func classifyAVX512(text []byte, delimiter byte, marks *Marks, t *tally)
TEXT ·classifyAVX512(SB), NOSPLIT, $0-48
	MOVQ    text_base+0(FP), SI
	MOVQ    text_len+8(FP), CX
	MOVBLZX delimiter+24(FP), DX
	MOVQ    marks+32(FP), AX
	CLASSIFY_SETUP
	SPLAT($0x22, X1, Z1)
	SPLAT(DX, X2, Z2)
	SPLAT($0x0a, X3, Z3)
	SPLAT($0x0d, X4, Z4)
	VPXORQ  Z5, Z5, Z5
	JMP     test

loop:
	VMOVDQU64 (SI), Z0
	VPORQ     Z0, Z5, Z5
	VPCMPEQB  Z0, Z1, K1
	VPCMPEQB  Z0, Z2, K2
	VPCMPEQB  Z0, Z3, K3
	VPCMPEQB  Z0, Z4, K4
	KORQ      K2, K3, K2
	KMOVQ     K1, AX
	STORE_SEEN(R8, R14)
	KMOVQ     K2, AX
	STORE_COUNTED(R9, R12)
	KMOVQ     K3, AX
	STORE_COUNTED(R10, R13)
	KMOVQ     K4, AX
	STORE_SEEN(R11, DI)
	ADDQ      $64, SI
	INCQ      BX

test:
	CMPQ     BX, CX
	JB       loop
	VPMOVB2M Z5, K1
	KMOVQ    K1, AX
	MOVQ     t+40(FP), DX
	CLASSIFY_FINISH
	RET

// AX gets one bit per byte of the pair of registers.
#define MASK64(low, high) \
	VPMOVMSKB low, AX  \
	VPMOVMSKB high, DX \
	SHLQ      $32, DX  \
	ORQ       DX, AX

#define MATCH(splat, low, high) \
	VPCMPEQB Y0, splat, low \
	VPCMPEQB Y6, splat, high

// func classifyAVX2(text []byte, delimiter byte, marks *Marks, t *tally)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-48
	MOVQ    text_base+0(FP), SI
	MOVQ    text_len+8(FP), CX
	MOVBLZX delimiter+24(FP), DX
	MOVQ    marks+32(FP), AX
	CLASSIFY_SETUP
	SPLAT($0x22, X1, Y1)
	SPLAT(DX, X2, Y2)
	SPLAT($0x0a, X3, Y3)
	SPLAT($0x0d, X4, Y4)
	VPXOR   Y5, Y5, Y5
	JMP     test

loop:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y6
	VPOR    Y0, Y5, Y5
	VPOR    Y6, Y5, Y5
	MATCH(Y1, Y7, Y8)
	MASK64(Y7, Y8)
	STORE_SEEN(R8, R14)
	MATCH(Y4, Y7, Y8)
	MASK64(Y7, Y8)
	STORE_SEEN(R11, DI)
	MATCH(Y3, Y7, Y8)
	MASK64(Y7, Y8)
	STORE_COUNTED(R10, R13)
	MATCH(Y2, Y9, Y10)
	VPOR    Y9, Y7, Y7
	VPOR    Y10, Y8, Y8
	MASK64(Y7, Y8)
	STORE_COUNTED(R9, R12)
	ADDQ    $64, SI
	INCQ    BX

test:
	CMPQ      BX, CX
	JB        loop
	VPMOVMSKB Y5, AX
	MOVQ      t+40(FP), DX
	CLASSIFY_FINISH
	RET

// func positionsAVX512(out []uint32, bitmap []uint64) int
TEXT ·positionsAVX512(SB), NOSPLIT, $0-56
	MOVQ         out_base+0(FP), DI
	MOVQ         bitmap_base+24(FP), SI
	MOVQ         bitmap_len+32(FP), CX
	VMOVDQU64    ·ramp(SB), Z1
	VPXORQ       Z2, Z2, Z2          // the word's first position
	MOVL         $64, AX
	VPBROADCASTD AX, Z3
	XORL         BX, BX
	JMP          test

word:
	MOVQ          (SI), AX
	KMOVQ         AX, K1
	POPCNTQ       AX, AX
	VPCOMPRESSB.Z Z1, K1, Z0
	LEAQ          (DI)(BX*4), DX
	ADDQ          AX, BX

sixteen:
	VPMOVZXBD X0, Z4
	VPADDD    Z2, Z4, Z4
	VMOVDQU32 Z4, (DX)
	VALIGND   $4, Z0, Z0, Z0
	ADDQ      $64, DX
	SUBQ      $16, AX
	JG        sixteen
	VPADDD    Z3, Z2, Z2
	ADDQ      $8, SI

test:
	DECQ CX
	JGE  word
	MOVQ BX, ret+48(FP)
	VZEROUPPER
	RET

#define NEXT_POSITION(at) \
	TZCNTQ R8, R9 \
	BLSRQ  R8, R8 \
	ADDL   R10, R9 \
	MOVL   R9, at(DX)

// func positionsBMI(out []uint32, bitmap []uint64) int
TEXT ·positionsBMI(SB), NOSPLIT, $0-56
	MOVQ out_base+0(FP), DI
	MOVQ bitmap_base+24(FP), SI
	MOVQ bitmap_len+32(FP), CX
	XORL R10, R10
	XORL BX, BX
	JMP  test

word:
	MOVQ    (SI), R8
	POPCNTQ R8, AX
	LEAQ    (DI)(BX*4), DX
	ADDQ    AX, BX

six:
	NEXT_POSITION(0)
	NEXT_POSITION(4)
	NEXT_POSITION(8)
	NEXT_POSITION(12)
	NEXT_POSITION(16)
	NEXT_POSITION(20)
	ADDQ $24, DX
	SUBQ $6, AX
	JG   six
	ADDL $64, R10
	ADDQ $8, SI

test:
	DECQ CX
	JGE  word
	MOVQ BX, ret+48(FP)
	RET

// func squeezeAVX512(out, text []byte, drop []uint64) int
TEXT ·squeezeAVX512(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ text_base+24(FP), SI
	MOVQ drop_base+48(FP), DX
	MOVQ drop_len+56(FP), CX
	XORL BX, BX
	JMP  test

word:
	MOVQ          (DX), AX
	NOTQ          AX
	KMOVQ         AX, K1
	VMOVDQU64     (SI), Z0
	VPCOMPRESSB.Z Z0, K1, Z1
	VMOVDQU64     Z1, (DI)(BX*1)
	POPCNTQ       AX, AX
	ADDQ          AX, BX
	ADDQ          $64, SI
	ADDQ          $8, DX

test:
	DECQ CX
	JGE  word
	MOVQ BX, ret+72(FP)
	VZEROUPPER
	RET

// func squeezeBMI(out, text []byte, drop []uint64) int
TEXT ·squeezeBMI(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ text_base+24(FP), SI
	MOVQ drop_base+48(FP), DX
	MOVQ drop_len+56(FP), CX
	SHLQ $3, CX
	MOVQ $0x0101010101010101, R8
	XORL BX, BX
	JMP  test

eight:
	MOVBLZX (DX), AX
	XORL    $0xff, AX
	PDEPQ   R8, AX, R9
	IMUL3Q  $0xff, R9, R9  // one kept bit becomes a byte of ones
	MOVQ    (SI), R10
	PEXTQ   R9, R10, R10
	MOVQ    R10, (DI)(BX*1)
	POPCNTL AX, AX
	ADDQ    AX, BX
	ADDQ    $8, SI
	INCQ    DX

test:
	DECQ CX
	JGE  eight
	MOVQ BX, ret+72(FP)
	RET

// func cellsBMI(spans []Span, before, after []uint32, stride int)
TEXT ·cellsBMI(SB), NOSPLIT, $0-80
	MOVQ spans_base+0(FP), DI
	MOVQ spans_len+8(FP), CX
	MOVQ before_base+24(FP), SI
	MOVQ after_base+48(FP), DX
	MOVQ stride+72(FP), R8
	LEAQ (DI)(CX*8), DI
	XORL BX, BX
	NEGQ CX

loop:
	MOVL    (SI)(BX*4), AX
	MOVL    (DX)(BX*4), R9
	INCL    AX
	RORXQ   $(64-const_lengthBits), AX, R10
	SUBL    AX, R9
	CMOVQEQ R9, R10
	ORQ     R9, R10
	MOVQ    R10, (DI)(CX*8)
	ADDQ    R8, BX
	INCQ    CX
	JNZ     loop
	RET
