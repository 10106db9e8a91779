//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// How many bytes ahead a column is prefetched as it is read or written in order.
#define STREAM 2048

// A register of rows that lie within two registers of the table is one
// permutation; any other is gathered.
#define FILTER(size, lanes, load, broadcast, subtract, permute, gather) \
	XORL      BX, BX                      \
	SUBQ      $(2*lanes), DX              \
	SUBQ      $lanes, CX                  \
	JMP       test                        \
loop:                                     \
	MOVL      (R8)(BX*4), AX              \
	MOVL      (4*lanes-4)(R8)(BX*4), R9   \
	load      (R8)(BX*4), Z0              \
	CMPQ      AX, DX                      \
	JGT       done                        \
	PREFETCHT0 STREAM(SI)(AX*size)        \
	PREFETCHT0 STREAM(DI)(BX*size)        \
	SUBQ      AX, R9                      \
	CMPQ      R9, $(2*lanes)              \
	JAE       sparse                      \
	broadcast AX, Z1                      \
	subtract  Z1, Z0, Z0                  \
	VMOVDQU64 (SI)(AX*size), Z2           \
	permute   64(SI)(AX*size), Z0, Z2     \
store:                                    \
	VMOVDQU64 Z2, (DI)(BX*size)           \
	ADDQ      $lanes, BX                  \
test:                                     \
	CMPQ      BX, CX                      \
	JLE       loop                        \
	JMP       done                        \
sparse:                                   \
	KXNORW    K1, K1, K1                  \
	gather    (SI)(Z0*size), K1, Z2       \
	JMP       store                       \
done:                                     \
	VZEROUPPER

// func filter32AVX512(out, table, rows []uint32) int
TEXT ·filter32AVX512(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ table_base+24(FP), SI
	MOVQ table_len+32(FP), DX
	MOVQ rows_base+48(FP), R8
	MOVQ rows_len+56(FP), CX
	FILTER(4, 16, VMOVDQU32, VPBROADCASTD, VPSUBD, VPERMT2D, VPGATHERDD)
	MOVQ BX, ret+72(FP)
	RET

// func filter64AVX512(out, table []uint64, rows []uint32) int
TEXT ·filter64AVX512(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ table_base+24(FP), SI
	MOVQ table_len+32(FP), DX
	MOVQ rows_base+48(FP), R8
	MOVQ rows_len+56(FP), CX
	FILTER(8, 8, VPMOVZXDQ, VPBROADCASTQ, VPSUBQ, VPERMT2Q, VPGATHERQQ)
	MOVQ BX, ret+72(FP)
	RET

#define MOVE128(i) \
	MOVL    (4*i)(R8)(BX*4), AX \
	ADDQ    AX, AX              \
	VMOVDQU (SI)(AX*8), X0      \
	VMOVDQU X0, (16*i)(DI)

// func filter128AVX2(out, table [][2]uint64, rows []uint32) int
TEXT ·filter128AVX2(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ table_base+24(FP), SI
	MOVQ rows_base+48(FP), R8
	MOVQ rows_len+56(FP), CX
	ANDQ $-4, CX
	XORL BX, BX
	JMP  test

loop:
	MOVE128(0)
	PREFETCHT0 (2*STREAM)(SI)(AX*8)
	MOVE128(1)
	MOVE128(2)
	PREFETCHT0 (2*STREAM)(SI)(AX*8)
	MOVE128(3)
	ADDQ       $64, DI
	ADDQ       $4, BX

test:
	CMPQ BX, CX
	JLT  loop
	MOVQ BX, ret+72(FP)
	RET

// func gatherBitsAVX512(out, bitmap []byte, shift uint, rows []uint32) int
TEXT ·gatherBitsAVX512(SB), NOSPLIT, $0-88
	MOVQ         out_base+0(FP), DI
	MOVQ         bitmap_base+24(FP), SI
	MOVQ         bitmap_cap+40(FP), DX
	MOVQ         shift+48(FP), AX
	MOVQ         rows_base+56(FP), R8
	MOVQ         rows_len+64(FP), CX
	VPBROADCASTD AX, Z1
	SUBQ         $4, DX
	VPBROADCASTD DX, Z2                // the last byte that a word can be read from
	VPTERNLOGD   $0xff, Z3, Z3, Z3     // NoRow
	VPSRLD       $31, Z3, Z4           // 1
	VPSLLD       $5, Z3, Z7            // the bits of 32 and over
	ANDQ         $-16, CX
	XORL         BX, BX
	JMP          test

loop:
	VMOVDQU32  (R8)(BX*4), Z0
	VPCMPUD    $4, Z3, Z0, K1 // not equal
	TESTQ      SI, SI
	JZ         store
	VPADDD     Z1, Z0, Z0

	// Bits that all lie in the word of the first need no gather.
	VMOVD        X0, AX
	SHRL         $3, AX
	CMPQ         AX, DX
	JGT          gather
	LEAL         (AX*8), R9
	VPBROADCASTD R9, Z5
	VPSUBD       Z5, Z0, Z5
	VPTESTMD     Z7, Z5, K2
	KORTESTW     K2, K2
	JNZ          gather
	VPBROADCASTD (SI)(AX*1), Z6
	VPSRLVD      Z5, Z6, Z6
	VPTESTMD     Z4, Z6, K1, K1
	JMP          store

gather:
	VPSRLD     $3, Z0, Z5
	VPMINUD    Z2, Z5, Z5
	VPXORD     Z6, Z6, Z6
	VPGATHERDD (SI)(Z5*1), K1, Z6
	VPSLLD     $3, Z5, Z5
	VPSUBD     Z5, Z0, Z0
	VPSRLVD    Z0, Z6, Z6
	VPTESTMD   Z4, Z6, K1

store:
	KMOVW K1, (DI)
	ADDQ  $2, DI
	ADDQ  $16, BX

test:
	CMPQ BX, CX
	JLT  loop
	MOVQ BX, ret+80(FP)
	VZEROUPPER
	RET

#define BETWEEN(load, size, loop, test) \
	JMP       test                         \
loop:                                      \
	PREFETCHT0 STREAM(SI)(BX*size)         \
	load      (SI)(BX*size), Z0            \
	load      size(SI)(BX*size), Z1        \
	VPSUBQ    Z0, Z1, Z1                   \
	VPTESTNMQ Z1, Z1, K1                   \
	VPSLLQ    $const_lengthBits, Z0, Z0    \
	VPORQ     Z1, Z0, Z0                   \
	VMOVDQA64 Z2, K1, Z0                   \
	VMOVDQU64 Z0, (DI)(BX*8)               \
	ADDQ      $8, BX                       \
test:                                      \
	CMPQ      BX, CX                       \
	JLT       loop                         \
	VZEROUPPER

// func betweenAVX512(spans []Span, offsets unsafe.Pointer, width uintptr) int
TEXT ·betweenAVX512(SB), NOSPLIT, $0-48
	MOVQ         spans_base+0(FP), DI
	MOVQ         spans_len+8(FP), CX
	MOVQ         offsets+24(FP), SI
	MOVQ         $const_Empty, AX
	VPBROADCASTQ AX, Z2
	ANDQ         $-8, CX
	MOVQ         CX, ret+40(FP)
	XORL         BX, BX
	CMPQ         width+32(FP), $8
	JEQ          wide
	BETWEEN(VPMOVZXDQ, 4, loop4, test4)
	RET

wide:
	BETWEEN(VMOVDQU64, 8, loop8, test8)
	RET

#define PICK(i) \
	MOVL (4*i)(R8)(BX*4), AX \
	MOVQ (SI)(AX*8), AX      \
	MOVQ AX, (8*i)(DI)(BX*8)

// func pick64AVX512(out, table []uint64, rows []uint32) int
TEXT ·pick64AVX512(SB), NOSPLIT, $0-80
	MOVQ         out_base+0(FP), DI
	MOVQ         table_base+24(FP), SI
	MOVQ         table_len+32(FP), DX
	MOVQ         rows_base+48(FP), R8
	MOVQ         rows_len+56(FP), CX
	VPBROADCASTD DX, Y1
	ANDQ         $-8, CX
	XORL         BX, BX
	JMP          test

loop:
	VPCMPUD    $2, (R8)(BX*4), Y1, K1 // the length is at most the row
	KORTESTB   K1, K1
	JNZ        done
	PREFETCHT0 STREAM(DI)(BX*8)
	PICK(0)
	PICK(1)
	PICK(2)
	PICK(3)
	PICK(4)
	PICK(5)
	PICK(6)
	PICK(7)
	ADDQ       $8, BX

test:
	CMPQ BX, CX
	JLT  loop

done:
	MOVQ BX, ret+72(FP)
	VZEROUPPER
	RET

// How many rows ahead a value is prefetched.
#define AHEAD 96

DATA zeros<>+0(SB)/8, $0
DATA zeros<>+8(SB)/8, $0
GLOBL zeros<>(SB), RODATA|NOPTR, $16

// func gather128AVX2(out, table [][2]uint64, rows []uint32)
TEXT ·gather128AVX2(SB), NOSPLIT, $0-72
	MOVQ out_base+0(FP), DI
	MOVQ table_base+24(FP), SI
	MOVQ table_len+32(FP), DX
	MOVQ rows_base+48(FP), R8
	MOVQ rows_len+56(FP), CX
	LEAQ zeros<>(SB), R9
	SHLQ $1, DX
	JMP  test

loop:
	CMPQ       CX, $AHEAD
	JLT        near
	MOVL       (4*AHEAD)(R8), AX
	ADDL       AX, AX
	PREFETCHT0 (SI)(AX*8)
	PREFETCHT0 STREAM(DI)

near:
	MOVL    (R8), AX
	ADDQ    AX, AX
	LEAQ    (SI)(AX*8), R10
	CMPQ    AX, DX
	CMOVQCC R9, R10
	VMOVDQU (R10), X0
	VMOVDQU X0, (DI)
	ADDQ    $4, R8
	ADDQ    $16, DI

test:
	DECQ CX
	JGE  loop
	RET

// func headsAVX512(out [][2]uint64, data []byte, spans []Span) int
TEXT ·headsAVX512(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), DI
	MOVQ data_base+24(FP), SI
	MOVQ spans_base+48(FP), R8
	MOVQ spans_len+56(FP), CX
	MOVL $const_lengthBits, R9
	MOVL $12, R10
	MOVL $0xfff, R11
	XORL R12, R12
	JMP  test

loop:
	CMPQ       CX, $AHEAD
	JLT        near
	SHRXQ      R9, (8*AHEAD)(R8), AX
	PREFETCHT0 (SI)(AX*1)
	PREFETCHT0 STREAM(DI)

near:
	SHRXQ      R9, (R8), AX
	BZHIL      R9, (R8), DX
	MOVL       DX, BX
	CMPL       DX, R10
	CMOVLHI    R10, BX
	CMPL       DX, R12
	CMOVLHI    DX, R12
	BZHIL      BX, R11, BX
	KMOVW      BX, K1
	VMOVDQU8.Z (SI)(AX*1), K1, X0
	VPSLLDQ    $4, X0, X0
	VMOVDQU    X0, (DI)
	MOVL       DX, (DI)
	ADDQ       $8, R8
	ADDQ       $16, DI

test:
	DECQ CX
	JGE  loop
	MOVQ R12, ret+72(FP)
	RET
