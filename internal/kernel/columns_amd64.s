//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// How many rows ahead a cell is prefetched.
#define AHEAD 48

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
	ANDQ         $-16, CX
	XORL         BX, BX
	JMP          test

loop:
	VMOVDQU32  (R8)(BX*4), Z0
	VPCMPUD    $4, Z3, Z0, K1 // not equal
	TESTQ      SI, SI
	JZ         store
	VPADDD     Z1, Z0, Z0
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

// func weighAVX512(present []byte, spans []Span) int
TEXT ·weighAVX512(SB), NOSPLIT, $0-56
	MOVQ         present_base+0(FP), DI
	MOVQ         spans_base+24(FP), SI
	MOVQ         spans_len+32(FP), CX
	MOVQ         $const_MaxSpan, AX
	VPBROADCASTQ AX, Z1
	VPXORQ       Z2, Z2, Z2
	JMP          test

loop:
	VMOVDQU64 (SI), Z0
	VPTESTMQ  Z0, Z0, K1
	KMOVB     K1, (DI)
	VPANDQ    Z0, Z1, Z0
	VPADDQ    Z0, Z2, Z2
	ADDQ      $64, SI
	INCQ      DI

test:
	SUBQ          $8, CX
	JGE           loop
	VEXTRACTI64X4 $1, Z2, Y0
	VPADDQ        Y0, Y2, Y2
	VEXTRACTI128  $1, Y2, X0
	VPADDQ        X0, X2, X2
	VPSRLDQ       $8, X2, X0
	VPADDQ        X0, X2, X2
	VMOVQ         X2, ret+48(FP)
	VZEROUPPER
	RET

// func packAVX2(out []byte, at int, ends unsafe.Pointer, width uintptr, data []byte, spans []Span) (done, end int)
//
// It stops at a cell that lies too near the end of data to be read in whole
// registers. Each end is stored as 8 bytes, of which the next may overwrite 4.
TEXT ·packAVX2(SB), NOSPLIT, $0-112
	MOVQ out_base+0(FP), DI
	MOVQ at+24(FP), DX
	MOVQ ends+32(FP), R8
	MOVQ width+40(FP), R9
	MOVQ data_base+48(FP), SI
	MOVQ data_cap+64(FP), R10
	MOVQ spans_base+72(FP), R11
	MOVQ spans_len+80(FP), R12
	SUBQ $const_overrun, R10
	LEAQ -AHEAD(R12), R15
	XORL BX, BX

ahead:
	CMPQ       BX, R15
	JGE        test
	MOVQ       (8*AHEAD)(R11)(BX*8), AX
	SHRQ       $const_lengthBits, AX
	PREFETCHT0 (SI)(AX*1)

cell:
	MOVQ    (R11)(BX*8), CX
	MOVQ    CX, AX
	SHRQ    $const_lengthBits, AX
	ANDL    $const_MaxSpan, CX
	CMPQ    AX, R10
	JGT     stop
	VMOVDQU (SI)(AX*1), X0
	VMOVDQU X0, (DI)(DX*1)
	CMPL    CX, $16
	JA      long

next:
	ADDQ CX, DX
	MOVQ DX, (R8)
	ADDQ R9, R8
	INCQ BX
	JMP  ahead

test:
	CMPQ BX, R12
	JLT  cell

stop:
	MOVQ BX, done+96(FP)
	MOVQ DX, end+104(FP)
	VZEROUPPER
	RET

long:
	LEAQ (AX)(CX*1), R13
	CMPQ R13, R10
	JGT  stop
	LEAQ (DI)(DX*1), R14

block:
	VMOVDQU 16(SI)(AX*1), Y0
	VMOVDQU 48(SI)(AX*1), X1
	VMOVDQU Y0, 16(R14)
	VMOVDQU X1, 48(R14)
	ADDQ    $48, AX
	ADDQ    $48, R14
	LEAQ    16(AX), CX
	CMPQ    CX, R13
	JB      block
	MOVL    (R11)(BX*8), CX
	ANDL    $const_MaxSpan, CX
	JMP     next
