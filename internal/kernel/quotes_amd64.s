//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// Each lane is one word of a bitmap, and the names are those of the Go forms.

// BEHIND moves the bits of z up by one into out, and brings in the top bit of the last lane of before.
#define BEHIND(z, before, out) \
	VALIGNQ $7, before, z, out \
	VPSHLDQ $1, out, z, out

// LAST stores the last lane of z.
#define LAST(z, to) \
	VALIGNQ $7, z, z, Z0 \
	VMOVQ   X0, to

// ANY stores something other than zero if z has a bit set.
#define ANY(z, to) \
	VPTESTMQ z, z, K1 \
	KMOVB    K1, AX   \
	ORQ      AX, to

// CARRIES takes in AX the lanes that make a carry and in DX those that pass one on.
// It leaves in K1 the lanes that get one. R13 is the carry into the first, and then out of the last.
#define CARRIES \
	LEAL  (R13)(AX*2), R13 \
	ADDL  DX, R13          \
	XORL  R13, DX          \
	KMOVB DX, K1           \
	SHRL  $8, R13

#define TOGGLE(n) \
	VPSLLQ $n, Z2, Z0 \
	VPXORQ Z0, Z2, Z2

// func followQuotesAVX512(m *Marks, inside []uint64, b *Behind) int
TEXT ·followQuotesAVX512(SB), NOSPLIT, $0-48
	MOVQ         m+0(FP), AX
	MOVQ         Marks_Quote(AX), R8
	MOVQ         Marks_Break(AX), R9
	MOVQ         Marks_CR(AX), R10
	MOVQ         inside_base+8(FP), DI
	MOVQ         inside_len+16(FP), CX
	MOVQ         b+32(FP), R12
	MOVQ         Behind_Inside(R12), R13
	SARQ         $63, R13
	VPBROADCASTQ Behind_Inside(R12), Z6
	VPBROADCASTQ Behind_Opening(R12), Z7
	ANDQ         $-8, CX
	XORL         BX, BX
	JMP          test

loop:
	VMOVDQU64  (R8)(BX*8), Z1
	VMOVDQA64  Z1, Z2
	TOGGLE(1)
	TOGGLE(2)
	TOGGLE(4)
	TOGGLE(8)
	TOGGLE(16)
	TOGGLE(32)
	VPMOVQ2M   Z2, K1
	KMOVB      K1, AX
	LEAL       (AX)(AX*1), DX         // the same again, from lane to lane
	XORL       DX, AX
	LEAL       (AX*4), DX
	XORL       DX, AX
	MOVL       AX, DX
	SHLL       $4, DX
	XORL       DX, AX
	ADDL       AX, AX
	XORL       R13, AX
	KMOVB      AX, K1
	VPTERNLOGQ $0x55, Z2, Z2, K1, Z2  // not
	VMOVDQU64  (R9)(BX*8), Z3
	VPTERNLOGQ $0xfe, (R10)(BX*8), Z1, Z3
	VPANDNQ    Z3, Z2, Z3             // opening
	BEHIND(Z3, Z7, Z4)
	VPANDNQ    Z1, Z4, Z4
	VPTESTMQ   Z2, Z4, K1
	KORTESTB   K1, K1
	JNZ        done
	VMOVDQU64  Z2, (DI)(BX*8)
	VMOVDQA64  Z2, Z6
	VMOVDQA64  Z3, Z7
	BTL        $8, AX
	SBBL       R13, R13
	ADDQ       $8, BX

test:
	CMPQ BX, CX
	JLT  loop

done:
	LAST(Z6, Behind_Inside(R12))
	LAST(Z7, Behind_Opening(R12))
	MOVQ BX, ret+40(FP)
	VZEROUPPER
	RET

// func markKeptAVX512(m *Marks, s *weeding, words int)
TEXT ·markKeptAVX512(SB), NOSPLIT, $0-24
	MOVQ       m+0(FP), AX
	MOVQ       Marks_Quote(AX), R8
	MOVQ       Marks_Break(AX), R9
	MOVQ       Marks_CR(AX), R10
	MOVQ       Marks_LF(AX), R11
	MOVQ       s+8(FP), R12
	MOVQ       weeding_inside(R12), SI
	MOVQ       weeding_drop(R12), DI
	MOVQ       weeding_cells(R12), R14
	MOVQ       weeding_keep(R12), CX
	VPXORQ     Z12, Z12, Z12            // closes
	VPXORQ     Z13, Z13, Z13            // wrong
	VPXORQ     Z14, Z14, Z14            // anyKeep
	VPTERNLOGQ $0xff, Z15, Z15, Z15
	XORL       R13, R13
	XORL       BX, BX

loop:
	VMOVDQU64  (R8)(BX*8), Z1       // quotes
	VMOVDQU64  (SI)(BX*8), Z2       // in
	VMOVDQU64  (R10)(BX*8), Z3
	VPORQ      (R9)(BX*8), Z3, Z4   // special
	VPANDNQ    Z3, Z2, Z3           // returns
	VPANDQ     Z1, Z2, Z5           // opens
	VPANDNQ    Z4, Z2, Z6           // separators
	VPANDNQ    Z1, Z2, Z7
	BEHIND(Z7, Z12, Z8)             // behindClose
	VMOVDQA64  Z7, Z12
	VPORQ      Z1, Z3, Z1
	VMOVDQU64  Z1, (DI)(BX*8)
	VPORQ      Z5, Z6, Z0
	VPTERNLOGQ $0xf4, Z0, Z8, Z13   // or the second without the first
	VMOVDQU64  (R11)(BX*8), Z0
	VPSHRDQ    $1, 8(R11)(BX*8), Z0, Z0
	VPTERNLOGQ $0xf4, Z0, Z3, Z13
	VPANDQ     Z2, Z4, Z4
	VPTERNLOGQ $0xf8, Z5, Z8, Z4    // needsQuotes
	VPORQ      Z4, Z14, Z14
	VPXORQ     Z15, Z6, Z6          // cells
	VPADDQ     Z4, Z6, Z7           // sum
	VPCMPUQ    $1, Z6, Z7, K1
	VPCMPEQQ   Z15, Z7, K2
	KMOVB      K1, AX
	KMOVB      K2, DX
	CARRIES
	VPSUBQ     Z15, Z7, K1, Z7
	VPTERNLOGQ $0x8c, Z4, Z6, Z7    // keep
	VMOVDQU64  Z6, (R14)(BX*8)
	VMOVDQU64  Z7, (CX)(BX*8)
	ADDQ       $8, BX
	CMPQ       BX, words+16(FP)
	JLT        loop
	MOVQ       R13, weeding_carry(R12)
	LAST(Z12, weeding_closes(R12))
	ANY(Z13, weeding_wrong(R12))
	ANY(Z14, weeding_anyKeep(R12))
	VZEROUPPER
	RET

#define FILL(n) \
	VPSRLQ     $n, Z1, Z0        \
	VPTERNLOGQ $0xf8, Z0, Z2, Z1 \
	VPSRLQ     $n, Z2, Z0        \
	VPANDQ     Z0, Z2, Z2

// func spareKeptAVX512(s *weeding, words int)
//
// The lanes are reversed, so that a carry runs from later words to earlier ones.
TEXT ·spareKeptAVX512(SB), NOSPLIT, $0-16
	MOVQ       s+0(FP), R12
	MOVQ       words+8(FP), BX
	MOVQ       weeding_drop(R12), DI
	MOVQ       weeding_cells(R12), SI
	MOVQ       weeding_keep(R12), CX
	MOVQ       weeding_later(R12), R13
	ANDL       $1, R13
	VPXORQ     Z14, Z14, Z14           // anyDrop
	VPTERNLOGQ $0xff, Z15, Z15, Z15
	VPSLLQ     $63, Z15, Z13
	VPMOVZXBQ  ·ramp(SB), Z12
	VPXORQ     Z15, Z12, Z12           // from 7 down to 0, in the bits that count

loop:
	SUBQ       $8, BX
	VPERMQ     (CX)(BX*8), Z12, Z1
	VPERMQ     (SI)(BX*8), Z12, Z2
	VPSUBQ     Z15, Z2, Z0
	VPANDNQ    Z2, Z0, Z0              // the cell that the word starts in
	VPTESTMQ   Z0, Z1, K1
	VPCMPEQQ   Z15, Z2, K2
	KANDNB     K2, K1, K2
	KMOVB      K1, AX
	KMOVB      K2, DX
	CARRIES
	VPTERNLOGQ $0xf8, Z13, Z2, K1, Z1
	FILL(1)
	FILL(2)
	FILL(4)
	FILL(8)
	FILL(16)
	FILL(32)
	VPERMQ     Z1, Z12, Z1
	VPANDNQ    (DI)(BX*8), Z1, Z1
	VMOVDQU64  Z1, (DI)(BX*8)
	VPORQ      Z1, Z14, Z14
	TESTQ      BX, BX
	JNZ        loop
	ANY(Z14, weeding_anyDrop(R12))
	VZEROUPPER
	RET
