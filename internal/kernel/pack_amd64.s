//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// How many rows ahead a cell is prefetched, and how many bytes ahead a stream.
#define AHEAD 160
#define STREAM 1024

#define GREATEST(z) \
	VALIGNQ $4, z, z, Z0 \
	VPMAXUQ Z0, z, z     \
	VALIGNQ $2, z, z, Z0 \
	VPMAXUQ Z0, z, z     \
	VALIGNQ $1, z, z, Z0 \
	VPMAXUQ Z0, z, z

// func weighAVX512(p *Packing, starts unsafe.Pointer, width uintptr, present []byte, spans []Span)
TEXT ·weighAVX512(SB), NOSPLIT, $0-72
	MOVQ         p+0(FP), DX
	MOVQ         starts+8(FP), R8
	MOVQ         width+16(FP), R9
	MOVQ         present_base+24(FP), DI
	MOVQ         spans_base+48(FP), SI
	MOVQ         spans_len+56(FP), CX
	MOVQ         $const_MaxSpan, AX
	VPBROADCASTQ AX, Z1
	MOVQ         $7, AX
	VPBROADCASTQ AX, Z7
	VPBROADCASTQ Packing_Size(DX), Z2
	VPBROADCASTQ Packing_longest(DX), Z3
	VPBROADCASTQ Packing_end(DX), Z4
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
	VPSUBQ     Z5, Z2, Z9
	VALIGNQ    $7, Z8, Z5, Z0            // a running sum, in three doublings
	VPADDQ     Z0, Z5, Z5
	VALIGNQ    $6, Z8, Z5, Z0
	VPADDQ     Z0, Z5, Z5
	VALIGNQ    $4, Z8, Z5, Z0
	VPADDQ     Z0, Z5, Z5
	VPERMQ     Z5, Z7, Z6
	VPADDQ     Z9, Z5, Z5
	VPADDQ     Z6, Z2, Z2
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
	VMOVQ X2, Packing_Size(DX)
	VMOVQ X3, Packing_longest(DX)
	VMOVQ X4, Packing_end(DX)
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
	CMPQ       DI, R11      \
	JA         packed       \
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
	MOVQ    out_len+8(FP), R11
	ADDQ    DI, R11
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
	SUBQ spans_base+48(FP), R8
	SHRQ $3, R8
	MOVQ R8, done+80(FP)
	VZEROUPPER
	RET

// The fields of Runs.
#define FROM 0
#define TO 24
#define COUNT 48
#define SIZE 56

// SUM adds to each lane of Z5 the one that is n below it. Z8 is zero.
#define SUM(align, add, lanes, n) \
	align $(lanes-n), Z8, Z5, Z0 \
	add   Z0, Z5, Z5

// Rows that lie within two registers of the offsets are picked by permutation; any others are gathered.
// Z2 and Z3 are their cells' starts and ends, Z10 the size so far, and the last lane of Z11 the end before them.
#define FIND(size, lanes, load, broadcast, add, subtract, permute, spread, gather, align, compare, compress, sums, test, loop, sparse, picked) \
	MOVQ       $(lanes-1), AX            \
	broadcast  AX, Z7                    \
	broadcast  SIZE(R12), Z10            \
	broadcast  (SIZE+size)(R12), Z11     \
	SUBQ       $(2*lanes+1), DX          \
	SUBQ       $lanes, CX                \
	JMP        test                      \
loop:                                    \
	MOVL       (R8)(BX*4), AX            \
	MOVL       (4*lanes-4)(R8)(BX*4), R9 \
	load       (R8)(BX*4), Z0            \
	PREFETCHT0 (2*STREAM)(SI)(AX*size)   \
	PREFETCHT0 (2*STREAM+64)(SI)(AX*size) \
	SUBQ       AX, R9                    \
	CMPQ       AX, DX                    \
	JGT        sparse                    \
	CMPQ       R9, $(2*lanes)            \
	JAE        sparse                    \
	broadcast  AX, Z1                    \
	subtract   Z1, Z0, Z0                \
	VMOVDQU64  (SI)(AX*size), Z2         \
	permute    64(SI)(AX*size), Z0, Z2   \
	VMOVDQU64  size(SI)(AX*size), Z3     \
	permute    (64+size)(SI)(AX*size), Z0, Z3 \
picked:                                  \
	subtract   Z2, Z3, Z5                \
	subtract   Z5, Z10, Z9               \
	sums                                 \
	spread     Z5, Z7, Z6                \
	add        Z6, Z10, Z10              \
	add        Z9, Z5, Z5                \
	VMOVDQU64  Z5, (DI)(BX*size)         \
	align      $(lanes-1), Z11, Z3, Z0   \
	VMOVDQA64  Z3, Z11                   \
	compare    $4, Z0, Z2, K1            \ // not equal
	compress   Z2, K1, Z2                \
	compress   Z5, K1, Z5                \
	VMOVDQU64  Z2, (R10)(R13*size)       \
	VMOVDQU64  Z5, (R11)(R13*size)       \
	KMOVW      K1, AX                    \
	POPCNTL    AX, AX                    \
	ADDQ       AX, R13                   \
	ADDQ       $lanes, BX                \
test:                                    \
	CMPQ       BX, CX                    \
	JLE        loop                      \
	spread     Z11, Z7, Z11              \
	JMP        found                     \
sparse:                                  \
	KXNORW     K1, K1, K1                \
	gather     (SI)(Z0*size), K1, Z2     \
	KXNORW     K1, K1, K1                \
	gather     size(SI)(Z0*size), K1, Z3 \
	JMP        picked

#define SUMS32 \
	SUM(VALIGND, VPADDD, 16, 1) \
	SUM(VALIGND, VPADDD, 16, 2) \
	SUM(VALIGND, VPADDD, 16, 4) \
	SUM(VALIGND, VPADDD, 16, 8)

#define SUMS64 \
	SUM(VALIGNQ, VPADDQ, 8, 1) \
	SUM(VALIGNQ, VPADDQ, 8, 2) \
	SUM(VALIGNQ, VPADDQ, 8, 4)

// func findRunsAVX512(r, starts, stored unsafe.Pointer, count int, width uintptr, rows []uint32) int
TEXT ·findRunsAVX512(SB), NOSPLIT, $0-72
	MOVQ   r+0(FP), R12
	MOVQ   starts+8(FP), DI
	MOVQ   stored+16(FP), SI
	MOVQ   count+24(FP), DX
	MOVQ   rows_base+40(FP), R8
	MOVQ   rows_len+48(FP), CX
	MOVQ   FROM(R12), R10
	MOVQ   TO(R12), R11
	MOVQ   COUNT(R12), R13
	VPXORQ Z8, Z8, Z8
	XORL   BX, BX
	CMPQ   width+32(FP), $8
	JEQ    wide
	FIND(4, 16, VMOVDQU32, VPBROADCASTD, VPADDD, VPSUBD, VPERMT2D, VPERMD, VPGATHERDD, VALIGND, VPCMPD, VPCOMPRESSD.Z, SUMS32, test4, loop4, sparse4, picked4)

wide:
	FIND(8, 8, VPMOVZXDQ, VPBROADCASTQ, VPADDQ, VPSUBQ, VPERMT2Q, VPERMQ, VPGATHERQQ, VALIGNQ, VPCMPQ, VPCOMPRESSQ.Z, SUMS64, test8, loop8, sparse8, picked8)

found:
	MOVQ  R13, COUNT(R12)
	VMOVQ X10, SIZE(R12)
	CMPQ  width+32(FP), $8
	JEQ   end8
	VMOVD X11, (SIZE+4)(R12)
	JMP   done

end8:
	VMOVQ X11, (SIZE+8)(R12)

done:
	MOVQ BX, ret+64(FP)
	VZEROUPPER
	RET

#define MOVE(at, z) \
	PREFETCHT0 (2*STREAM+at)(R10) \
	VMOVDQU64  at(R10), z         \
	VMOVDQU64  z, at(AX)

#define SHORT_BLOCK \
	MOVE(0, Z1)   \
	ADDQ $64, R10 \
	ADDQ $64, AX

#define BLOCK \
	MOVE(0, Z1)               \
	MOVE(64, Z2)              \
	MOVE(128, Z3)             \
	MOVE(192, Z4)             \
	ADDQ $const_runBlock, R10 \
	ADDQ $const_runBlock, AX

// DI is where offset 0 of the result would lie, DX the end of out, and AX where the next run goes.
#define RUNS(size, load, block, run, move) \
	load (R9), R10             \
	SUBQ R10, DI               \
run:                           \
	load size(R9)(BX*size), R11 \
	ADDQ DI, R11               \
	CMPQ R11, DX               \
	JA   packed                \
	load (R8)(BX*size), R10    \
	ADDQ SI, R10               \
move:                          \
	block                      \
	CMPQ AX, R11               \
	JB   move                  \
	MOVQ R11, AX               \
	INCQ BX                    \
	CMPQ BX, CX                \
	JB   run                   \
	JMP  packed

// func packRunsAVX512(out, data []byte, from, to unsafe.Pointer, count int, width uintptr, short bool) int
TEXT ·packRunsAVX512(SB), NOSPLIT, $0-96
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), DX
	MOVQ data_base+24(FP), SI
	MOVQ from+48(FP), R8
	MOVQ to+56(FP), R9
	MOVQ count+64(FP), CX
	MOVQ DI, AX
	ADDQ DI, DX
	XORL BX, BX
	CMPQ width+72(FP), $8
	JEQ  wide
	CMPB short+80(FP), $0
	JNE  short
	RUNS(4, MOVL, BLOCK, run4, move4)

short:
	RUNS(4, MOVL, SHORT_BLOCK, runShort, moveShort)

wide:
	RUNS(8, MOVQ, BLOCK, run8, move8)

packed:
	MOVQ BX, ret+88(FP)
	VZEROUPPER
	RET

// func stream(out, stage []byte)
TEXT ·stream(SB), NOSPLIT, $0-48
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), CX
	MOVQ stage_base+24(FP), SI
	XORL BX, BX
	JMP  test

loop:
	VMOVNTDQ Z0, (DI)(BX*1)
	ADDQ     $const_lineBytes, BX

test:
	VMOVDQU64 (SI)(BX*1), Z0
	CMPQ      BX, CX
	JB        loop
	VMOVDQU64 Z0, (SI)
	VZEROUPPER
	RET

// func fence()
TEXT ·fence(SB), NOSPLIT, $0-0
	SFENCE
	RET
