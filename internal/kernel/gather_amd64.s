//go:build !purego

#include "textflag.h"

// How many rows ahead a value is prefetched.
#define AHEAD 192

// The bytes 0 to 63, for all the kernels.
DATA ·ramp+0(SB)/8, $0x0706050403020100
DATA ·ramp+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA ·ramp+16(SB)/8, $0x1716151413121110
DATA ·ramp+24(SB)/8, $0x1f1e1d1c1b1a1918
DATA ·ramp+32(SB)/8, $0x2726252423222120
DATA ·ramp+40(SB)/8, $0x2f2e2d2c2b2a2928
DATA ·ramp+48(SB)/8, $0x3736353433323130
DATA ·ramp+56(SB)/8, $0x3f3e3d3c3b3a3938
GLOBL ·ramp(SB), RODATA|NOPTR, $64

// DI out, SI table, DX its length, R8 rows, CX their count, R11 their capacity, within
// which it looks ahead, and R9 the address of the absent value.
// Choosing between addresses keeps the loop free of branches.
#define GATHER_ONE(move, size) \
	MOVL    (R8)(BX*4), AX     \
	LEAQ    (SI)(AX*size), R10 \
	CMPQ    AX, DX             \
	CMOVQCC R9, R10            \
	move    (R10), AX          \
	move    AX, (DI)(BX*size)  \
	INCQ    BX

#define GATHER(move, size) \
	XORL       BX, BX                  \
	SUBQ       $AHEAD, R11             \
	CMPQ       R11, CX                 \
	CMOVQGT    CX, R11                 \
	CMPQ       DX, $(0x40000/size)     \ // a table this small is in cache already
	JA         testAhead               \
	JMP        test                    \
ahead:                                 \
	MOVL       (4*AHEAD)(R8)(BX*4), AX \
	CMPQ       AX, DX                  \
	CMOVQCC    BX, AX                  \
	PREFETCHT0 (SI)(AX*size)           \
	PREFETCHT0 2048(DI)(BX*size)       \
	GATHER_ONE(move, size)             \
testAhead:                             \
	CMPQ       BX, R11                 \
	JL         ahead                   \
	JMP        test                    \
rest:                                  \
	GATHER_ONE(move, size)             \
test:                                  \
	CMPQ       BX, CX                  \
	JL         rest

// func gather32Prefetch(out, table, rows []uint32, absent uint32)
TEXT ·gather32Prefetch(SB), NOSPLIT, $0-76
	MOVQ out_base+0(FP), DI
	MOVQ table_base+24(FP), SI
	MOVQ table_len+32(FP), DX
	MOVQ rows_base+48(FP), R8
	MOVQ rows_len+56(FP), CX
	MOVQ rows_cap+64(FP), R11
	LEAQ absent+72(FP), R9
	GATHER(MOVL, 4)
	RET

// func gather64Prefetch(out, table []uint64, rows []uint32, absent uint64)
TEXT ·gather64Prefetch(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ table_base+24(FP), SI
	MOVQ table_len+32(FP), DX
	MOVQ rows_base+48(FP), R8
	MOVQ rows_len+56(FP), CX
	MOVQ rows_cap+64(FP), R11
	LEAQ absent+72(FP), R9
	GATHER(MOVQ, 8)
	RET

// func enterUnfenced(table, at []uint32, words []uint64, least uint64, first uint32)
//
// An aligned store is atomic as it is. Go's own also waits for all earlier ones.
TEXT ·enterUnfenced(SB), NOSPLIT, $0-84
	MOVQ table_base+0(FP), DI
	MOVQ at_base+24(FP), SI
	MOVQ at_len+32(FP), CX
	MOVQ words_base+48(FP), R8
	MOVQ least+72(FP), R9
	JMP  test

loop:
	MOVL (SI), DX
	MOVQ (R8)(DX*8), AX
	SUBQ R9, AX
	ADDL first+80(FP), DX
	MOVL DX, (DI)(AX*4)
	ADDQ $4, SI

test:
	DECQ CX
	JGE  loop
	RET

// func compactAVX512(at, found, rows []uint32, absent bool) int
TEXT ·compactAVX512(SB), NOSPLIT, $0-88
	MOVQ         at_base+0(FP), DI
	MOVQ         found_base+24(FP), DX
	MOVQ         rows_base+48(FP), SI
	MOVQ         rows_len+56(FP), CX
	MOVBLZX      absent+72(FP), AX
	NEGL         AX
	KMOVW        AX, K2
	VPMOVZXBD    ·ramp(SB), Z1
	MOVL         $16, AX
	VPBROADCASTD AX, Z2
	VPTERNLOGD   $0xff, Z3, Z3, Z3     // NoRow
	XORL         BX, BX
	JMP          test

loop:
	VMOVDQU32     (SI), Z0
	VPCMPUD       $4, Z3, Z0, K1 // not equal
	KXORW         K2, K1, K1
	VPCOMPRESSD.Z Z1, K1, Z4
	VPCOMPRESSD.Z Z0, K1, Z5
	VMOVDQU32     Z5, (DX)(BX*4)
	VMOVDQU32     Z4, (DI)(BX*4)
	KMOVW         K1, AX
	POPCNTL       AX, AX
	ADDQ          AX, BX
	VPADDD        Z2, Z1, Z1
	ADDQ          $64, SI

test:
	SUBQ $16, CX
	JGE  loop
	MOVQ BX, ret+80(FP)
	VZEROUPPER
	RET

// func prefetchRows(table []byte, size int, rows []uint32)
TEXT ·prefetchRows(SB), NOSPLIT, $0-56
	MOVQ table_base+0(FP), DI
	MOVQ size+24(FP), DX
	MOVQ rows_base+32(FP), SI
	MOVQ rows_len+40(FP), CX
	JMP  test

loop:
	MOVL       (SI), AX
	IMULQ      DX, AX
	PREFETCHT0 (DI)(AX*1)
	ADDQ       $4, SI

test:
	DECQ CX
	JGE  loop
	RET

#define FETCH_ENTRY(i) \
	MOVQ       (8*(AHEAD/2+i))(SI), AX \
	SUBQ       R8, AX                  \
	CMPQ       AX, R9                  \
	CMOVQHI    R9, AX                  \
	PREFETCHT0 (DX)(AX*4)

// func directAVX512(out, table []uint32, words []uint64, least uint64)
TEXT ·directAVX512(SB), NOSPLIT, $0-80
	MOVQ         out_base+0(FP), DI
	MOVQ         table_base+24(FP), DX
	MOVQ         table_len+32(FP), AX
	VPBROADCASTQ AX, Z1
	MOVQ         words_base+48(FP), SI
	MOVQ         words_len+56(FP), CX
	MOVQ         least+72(FP), AX
	VPBROADCASTQ AX, Z2
	VPCMPEQD     Y3, Y3, Y3
	MOVQ         AX, R8
	MOVQ         table_len+32(FP), R9
	MOVQ         words_cap+64(FP), R10
	LEAQ         (-8*(AHEAD/2+8))(SI)(R10*8), R10 // where prefetching ends
	CMPQ         R9, $0x100000                    // a table this small is in cache already
	CMOVQLS      SI, R10
	JMP          test

loop:
	CMPQ SI, R10
	JAE  near
	FETCH_ENTRY(0)
	FETCH_ENTRY(1)
	FETCH_ENTRY(2)
	FETCH_ENTRY(3)
	FETCH_ENTRY(4)
	FETCH_ENTRY(5)
	FETCH_ENTRY(6)
	FETCH_ENTRY(7)

near:
	PREFETCHT0 2048(SI)
	VMOVDQU64  (SI), Z0
	VPSUBQ     Z2, Z0, Z0
	VPMINUQ    Z1, Z0, Z0
	KXNORB     K0, K0, K1
	VPXOR      Y4, Y4, Y4
	VPGATHERQD (DX)(Z0*4), K1, Y4
	VPADDD     Y3, Y4, Y4
	VMOVDQU    Y4, (DI)
	ADDQ       $64, SI
	ADDQ       $32, DI

test:
	SUBQ $8, CX
	JGE  loop
	VZEROUPPER
	RET

// func spreadAVX2(owners, values, from, to []uint32, first uint32, limit int) (done, n int)
TEXT ·spreadAVX2(SB), NOSPLIT, $0-128
	MOVQ         owners_base+0(FP), DI
	MOVQ         values_base+24(FP), SI
	MOVQ         from_base+48(FP), R8
	MOVQ         from_len+56(FP), CX
	MOVQ         to_base+72(FP), R9
	MOVQ         limit+104(FP), R10
	MOVL         first+96(FP), AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1                 // the owner
	VPMOVZXBD    ·ramp(SB), Y2
	VPBROADCASTB ·ramp+8(SB), Y3
	VPSRLD       $24, Y3, Y3            // 8
	VPCMPEQD     Y4, Y4, Y4             // -1
	XORL         BX, BX
	XORL         DX, DX
	JMP          test

loop:
	MOVL         (R9)(BX*4), R11
	SUBL         (R8)(BX*4), R11
	ADDQ         DX, R11
	CMPQ         R11, R10
	JG           done
	VPBROADCASTD (R8)(BX*4), Y0
	VPADDD       Y2, Y0, Y0

eight:
	VMOVDQU Y1, (DI)(DX*4)
	VMOVDQU Y0, (SI)(DX*4)
	VPADDD  Y3, Y0, Y0
	ADDQ    $8, DX
	CMPQ    DX, R11
	JL      eight
	MOVQ    R11, DX
	VPSUBD  Y4, Y1, Y1
	INCQ    BX

test:
	CMPQ BX, CX
	JL   loop

done:
	MOVQ BX, done+112(FP)
	MOVQ DX, n+120(FP)
	VZEROUPPER
	RET
