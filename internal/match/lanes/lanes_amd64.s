//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func rankAVX512(low, high []uint32, sorted, keys []int64)
TEXT ·rankAVX512(SB), NOSPLIT, $0-96
	MOVQ low_base+0(FP), DI
	MOVQ high_base+24(FP), R8
	MOVQ sorted_base+48(FP), SI
	MOVQ keys_base+72(FP), R9
	MOVQ keys_len+80(FP), R10
	MOVL $-1, R11
	XORL AX, AX
	JMP  test

loop:
	MOVL         (DI)(AX*4), BX
	MOVL         (R8)(AX*4), CX
	SUBL         BX, CX
	BZHIL        CX, R11, CX
	KMOVW        CX, K1
	KSHIFTRW     $8, K1, K2
	VPBROADCASTQ (R9)(AX*8), Z0
	VPCMPQ       $5, (SI)(BX*8), Z0, K1, K1
	VPCMPQ       $5, 64(SI)(BX*8), Z0, K2, K2
	KUNPCKBW     K1, K2, K1
	KMOVW        K1, CX
	POPCNTL      CX, CX
	ADDL         CX, BX
	MOVL         BX, (DI)(AX*4)
	INCQ         AX

test:
	CMPQ AX, R10
	JB   loop
	VZEROUPPER
	RET

#define AHEAD 16

DATA ramp<>+0(SB)/8, $0x0706050403020100
DATA ramp<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL ramp<>(SB), RODATA|NOPTR, $16

// PARTNERS pairs each lane with the one whose number differs in some bits.
#define PARTNERS(bits, Z) \
	MOVL         $bits, AX \
	VPBROADCASTD AX, Z     \
	VPXORD       Z31, Z, Z

#define MASK(value, K) \
	MOVL  $value, AX \
	KMOVW AX, K

// ORDER is a step of a bitonic sort of Z0: of two partners, the lane in K gets the greater.
#define ORDER(partners, K) \
	VPERMD  Z0, partners, Z1 \
	VPMINUD Z0, Z1, Z2       \
	VPMAXUD Z0, Z1, K, Z2    \
	VMOVDQA64 Z2, Z0

// func listAVX512(s *Scan, lefts, rights []uint32, row, end int) (pairs, next int)
// R8 s, R9 the row, DI the pairs so far.
TEXT ·listAVX512(SB), NOSPLIT, $0-88
	MOVQ s+0(FP), R8
	MOVQ lefts_base+8(FP), R10
	MOVQ lefts_len+16(FP), R12
	SUBQ $const_Width, R12
	MOVQ rights_base+32(FP), R11
	MOVQ row+56(FP), R9
	XORL DI, DI
	MOVL $-1, R13

	VPMOVZXBD  ramp<>(SB), Z31
	VPTERNLOGD $0xff, Z30, Z30, Z30
	PARTNERS(1, Z21)
	PARTNERS(2, Z22)
	PARTNERS(3, Z23)
	PARTNERS(4, Z24)
	PARTNERS(7, Z27)
	PARTNERS(15, Z29)
	MASK(0xaaaa, K4)
	MASK(0xcccc, K5)
	MASK(0xf0f0, K6)
	MASK(0xff00, K7)

loop:
	CMPQ R9, end+64(FP)
	JGE  done
	CMPQ DI, R12
	JG   done

	// The leaves of a later row start loading.
	LEAQ       AHEAD(R9), AX
	CMPQ       AX, (Scan_To+8)(R8)
	CMOVQGE    R9, AX
	MOVQ       Scan_To(R8), CX
	MOVL       (CX)(AX*4), AX
	MOVQ       Scan_Values(R8), SI
	PREFETCHT0 -8(SI)(AX*8)
	PREFETCHT0 -72(SI)(AX*8)
	MOVQ       Scan_Rows(R8), SI
	PREFETCHT0 -4(SI)(AX*4)
	PREFETCHT0 -64(SI)(AX*4)
	MOVQ       Scan_Reach(R8), SI
	PREFETCHT0 -20(SI)(AX*1)

	// BX the first position of the two leaves, and from there AX from and CX to.
	MOVQ    Scan_From(R8), AX
	MOVL    (AX)(R9*4), AX
	MOVQ    Scan_To(R8), CX
	MOVL    (CX)(R9*4), CX
	MOVQ    Scan_Floors(R8), R14
	MOVQ    (R14)(R9*8), R14
	XORL    DX, DX
	LEAQ    -1(CX), BX
	ANDQ    $-const_Leaf, BX
	SUBQ    $const_Leaf, BX
	CMOVQLT DX, BX
	SUBQ    BX, CX
	SUBQ    BX, AX
	JGE     inside
	MOVQ    Scan_Reach(R8), AX
	CMPQ    -8(AX)(BX*1), R14 // a leaf has as many positions as its reach has bytes
	JGE     done
	XORL    AX, AX

inside:
	SHLXL        AX, R13, AX
	BZHIL        CX, AX, AX
	KMOVW        AX, K1
	KSHIFTRW     $8, K1, K2
	VPBROADCASTQ R14, Z0
	MOVQ         Scan_Values(R8), SI
	VPCMPQ       $2, (SI)(BX*8), Z0, K1, K1
	VPCMPQ       $2, 64(SI)(BX*8), Z0, K2, K2
	KUNPCKBW     K1, K2, K1
	MOVQ         Scan_Rows(R8), SI
	VPBLENDMD    (SI)(BX*4), Z30, K1, Z0

	// The lanes that do not match are all ones, so sorting moves them to the end.
	ORDER(Z21, K4)
	ORDER(Z23, K5)
	ORDER(Z21, K4)
	ORDER(Z27, K6)
	ORDER(Z22, K5)
	ORDER(Z21, K4)
	ORDER(Z29, K7)
	ORDER(Z24, K6)
	ORDER(Z22, K5)
	ORDER(Z21, K4)

	VPBROADCASTD R9, Z1
	VMOVDQU32    Z1, (R10)(DI*4)
	VMOVDQU32    Z0, (R11)(DI*4)
	KMOVW        K1, AX
	POPCNTL      AX, AX
	ADDQ         AX, DI
	INCQ         R9
	JMP          loop

done:
	MOVQ DI, pairs+72(FP)
	MOVQ R9, next+80(FP)
	VZEROUPPER
	RET
