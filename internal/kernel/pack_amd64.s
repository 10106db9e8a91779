//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// How many rows ahead a cell is prefetched, and how many bytes ahead a stream.
#define AHEAD 160
#define STREAM 1024

DATA positions<>+0(SB)/8, $0x0807060504030201
DATA positions<>+8(SB)/8, $0x100f0e0d0c0b0a09
GLOBL positions<>(SB), RODATA|NOPTR, $16

#define GREATEST(z) \
	VALIGNQ $4, z, z, Z0 \
	VPMAXUQ Z0, z, z     \
	VALIGNQ $2, z, z, Z0 \
	VPMAXUQ Z0, z, z     \
	VALIGNQ $1, z, z, Z0 \
	VPMAXUQ Z0, z, z

// func weighAVX512(ends unsafe.Pointer, width uintptr, present []byte, spans []Span) (size, longest, end int)
TEXT ·weighAVX512(SB), NOSPLIT, $0-88
	MOVQ         ends+0(FP), R8
	MOVQ         width+8(FP), R9
	MOVQ         present_base+16(FP), DI
	MOVQ         spans_base+40(FP), SI
	MOVQ         spans_len+48(FP), CX
	MOVQ         $const_MaxSpan, AX
	VPBROADCASTQ AX, Z1
	MOVQ         $7, AX
	VPBROADCASTQ AX, Z7
	VPXORQ       Z2, Z2, Z2              // the size so far, in every lane
	VPXORQ       Z3, Z3, Z3              // longest
	VPXORQ       Z4, Z4, Z4              // end
	VPXORQ       Z8, Z8, Z8
	JMP          test

loop:
	VMOVDQU64  (SI), Z0
	VPTESTMQ   Z0, Z0, K1
	KMOVB      K1, (DI)
	VPANDQ     Z0, Z1, Z5
	VPSRLQ     $const_lengthBits, Z0, Z0
	VPADDQ     Z5, Z0, Z0
	VPMAXUQ    Z5, Z3, Z3
	VPMAXUQ    Z0, Z4, Z4
	VALIGNQ    $7, Z8, Z5, Z0            // a running sum, in three doublings
	VPADDQ     Z0, Z5, Z5
	VALIGNQ    $6, Z8, Z5, Z0
	VPADDQ     Z0, Z5, Z5
	VALIGNQ    $4, Z8, Z5, Z0
	VPADDQ     Z0, Z5, Z5
	VPERMQ     Z5, Z7, Z6
	VPADDQ     Z2, Z5, Z5
	VPADDQ     Z6, Z2, Z2
	PREFETCHT0 STREAM(R8)
	CMPQ       R9, $8
	JEQ        wide
	VPMOVQD    Z5, Y5
	VMOVDQU    Y5, (R8)

next:
	LEAQ (R8)(R9*8), R8
	ADDQ $64, SI
	INCQ DI

test:
	SUBQ  $8, CX
	JGE   loop
	GREATEST(Z3)
	GREATEST(Z4)
	VMOVQ X2, size+64(FP)
	VMOVQ X3, longest+72(FP)
	VMOVQ X4, end+80(FP)
	VZEROUPPER
	RET

wide:
	VMOVDQU64 Z5, (R8)
	JMP       next

// Every cell fits in one register, and its length in one byte.
#define CELL(i, register) \
	SHRXQ   R9, (8*i)(R8), AX    \
	MOVBLZX (8*i)(R8), DX        \
	VMOVDQU (SI)(AX*1), register \
	VMOVDQU register, (DI)       \
	ADDQ    DX, DI

#define FETCH(i) \
	SHRXQ      R9, (8*(AHEAD+i))(R8), AX \
	PREFETCHT0 (SI)(AX*1)                \
	PREFETCHT0 15(SI)(AX*1)

#define CELLS(register, loop, near, test) \
	JMP        test         \
loop:                       \
	CMPQ       R8, R10      \
	JAE        near         \
	FETCH(0)                \
	FETCH(1)                \
	FETCH(2)                \
	FETCH(3)                \
near:                       \
	PREFETCHT0 STREAM(DI)   \
	CELL(0, register)       \
	CELL(1, register)       \
	CELL(2, register)       \
	CELL(3, register)       \
	ADDQ       $32, R8      \
test:                       \
	CMPQ       R8, CX       \
	JB         loop

// func packShortAVX2(out, data []byte, spans []Span, wide, scattered bool) (done, size int)
TEXT ·packShortAVX2(SB), NOSPLIT, $0-96
	MOVQ    out_base+0(FP), DI
	MOVQ    data_base+24(FP), SI
	MOVQ    spans_base+48(FP), R8
	MOVQ    spans_len+56(FP), CX
	ANDQ    $-4, CX
	MOVQ    CX, done+80(FP)
	LEAQ    (R8)(CX*8), CX
	LEAQ    (-8*AHEAD)(CX), R10      // where prefetching ends
	CMPB    scattered+73(FP), $0
	CMOVQEQ R8, R10
	MOVL    $const_lengthBits, R9
	CMPB    wide+72(FP), $0
	JNE     long
	CELLS(X0, loop16, near16, test16)
	JMP     packed

long:
	CELLS(Y0, loop32, near32, test32)

packed:
	SUBQ out_base+0(FP), DI
	MOVQ DI, size+88(FP)
	VZEROUPPER
	RET

// func runsAVX512(heads, rows []uint32) int
//
// It compares each of rows with the one behind it, so there must be one more.
TEXT ·runsAVX512(SB), NOSPLIT, $0-56
	MOVQ         heads_base+0(FP), DI
	MOVQ         rows_base+24(FP), SI
	MOVQ         rows_len+32(FP), CX
	VPMOVZXBD    positions<>(SB), Z1
	MOVL         $16, AX
	VPBROADCASTD AX, Z2
	VPSRLD       $4, Z2, Z3
	XORL         BX, BX
	JMP          test

loop:
	VPADDD        (SI), Z3, Z0
	VPCMPUD       $4, 4(SI), Z0, K1 // not equal
	VPCOMPRESSD.Z Z1, K1, Z4
	VMOVDQU32     Z4, (DI)(BX*4)
	KMOVW         K1, AX
	POPCNTL       AX, AX
	ADDQ          AX, BX
	VPADDD        Z2, Z1, Z1
	ADDQ          $64, SI

test:
	SUBQ $16, CX
	JGE  loop
	MOVQ BX, ret+48(FP)
	VZEROUPPER
	RET

#define MOVE(at, z) \
	PREFETCHT0 (2*STREAM+at)(SI)(R14*1) \
	PREFETCHT0 (2*STREAM+at)(AX)(R14*1) \
	VMOVDQU64  at(SI)(R14*1), z       \
	VMOVDQU64  z, at(AX)(R14*1)

// DI out, DX the bytes in it, R8 ends, SI data, R9 offsets, R10 rows, R11 heads, R12 their end.
#define RUNS(size, load, broadcast, add, run, shift, move) \
run:                                   \
	MOVL       (R11), AX               \
	MOVL       4(R11), CX              \
	MOVL       (R10)(AX*4), BX         \
	SUBQ       AX, CX                  \
	LEAQ       (R8)(AX*size), R13      \
	LEAQ       (R9)(BX*size), BX       \
	load       (BX), R14               \
	load       (BX)(CX*size), R15      \
	MOVQ       DX, AX                  \
	SUBQ       R14, AX                 \
	broadcast  AX, Z0                  \
shift:                                 \
	PREFETCHT0 STREAM(R13)             \
	PREFETCHT0 STREAM(BX)              \
	add        size(BX), Z0, Z1        \
	add        (64+size)(BX), Z0, Z2   \
	VMOVDQU64  Z1, (R13)               \
	VMOVDQU64  Z2, 64(R13)             \
	ADDQ       $128, BX                \
	ADDQ       $128, R13               \
	SUBQ       $(128/size), CX         \
	JGT        shift                   \
	LEAQ       (AX)(R15*1), DX         \
	ADDQ       DI, AX                  \
move:                                  \
	MOVE(0, Z1)                        \
	MOVE(64, Z2)                       \
	MOVE(128, Z3)                      \
	MOVE(192, Z4)                      \
	ADDQ       $256, R14               \
	CMPQ       R14, R15                \
	JLT        move                    \
	ADDQ       $4, R11                 \
	CMPQ       R11, R12                \
	JB         run

// func packRunsAVX512(out []byte, ends unsafe.Pointer, data []byte, offsets unsafe.Pointer, width uintptr, rows, heads []uint32) int
TEXT ·packRunsAVX512(SB), NOSPLIT, $0-128
	MOVQ out_base+0(FP), DI
	MOVQ ends+24(FP), R8
	MOVQ data_base+32(FP), SI
	MOVQ offsets+56(FP), R9
	MOVQ rows_base+72(FP), R10
	MOVQ heads_base+96(FP), R11
	MOVQ heads_len+104(FP), R12
	LEAQ (R11)(R12*4), R12
	XORL DX, DX
	CMPQ width+64(FP), $8
	JEQ  wide
	RUNS(4, MOVL, VPBROADCASTD, VPADDD, run4, shift4, move4)
	JMP  packed

wide:
	RUNS(8, MOVQ, VPBROADCASTQ, VPADDQ, run8, shift8, move8)

packed:
	MOVQ DX, ret+120(FP)
	VZEROUPPER
	RET
