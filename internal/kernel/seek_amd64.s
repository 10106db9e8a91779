//go:build !purego

#include "textflag.h"

// How many hashes ahead a bucket is prefetched.
#define AHEAD 32

// HOME leaves in AX the first slot for the hash at index i. R9 is the number of buckets.
#define HOME(i) \
	MOVL  4(R8)(i*8), AX \
	IMULQ R9, AX         \
	SHRQ  $32, AX        \
	SHLQ  $3, AX

// func seekAVX2(at []uint32, found, table, hashes []uint64)
TEXT ·seekAVX2(SB), NOSPLIT, $0-96
	MOVQ at_base+0(FP), DI
	MOVQ found_base+24(FP), DX
	MOVQ table_base+48(FP), SI
	MOVQ table_len+56(FP), R9
	SHRQ $3, R9
	MOVQ hashes_base+72(FP), R8
	MOVQ hashes_len+80(FP), CX
	XORL BX, BX
	JMP  test

loop:
	LEAQ         AHEAD(BX), R10
	CMPQ         R10, CX
	CMOVQGE      BX, R10
	HOME(R10)
	PREFETCHT0   (SI)(AX*8)
	HOME(BX)
	VPBROADCASTQ (R8)(BX*8), Y0
	VPSLLQ       $32, Y0, Y0          // one comparison finds both the tag and an empty slot
	VPCMPEQD     (SI)(AX*8), Y0, Y1
	VPCMPEQD     32(SI)(AX*8), Y0, Y2
	VMOVMSKPS    Y1, R10
	VMOVMSKPS    Y2, R11
	SHLL         $8, R11
	ORL          R11, R10
	ORL          $0x8000, R10
	TZCNTL       R10, R10
	SHRL         $1, R10
	ADDQ         R10, AX
	MOVL         AX, (DI)(BX*4)
	MOVQ         (SI)(AX*8), AX
	MOVQ         AX, (DX)(BX*8)
	INCQ         BX

test:
	CMPQ BX, CX
	JL   loop
	VZEROUPPER
	RET
