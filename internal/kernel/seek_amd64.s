//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// How many hashes ahead a bucket is prefetched.
#define AHEAD 64

// How many bytes ahead words are prefetched.
#define STREAM 2048

// HOME leaves in AX the first slot for the hash at index i. R9 is the number of buckets.
#define HOME(i) \
	MOVL  4(R8)(i*8), AX \
	IMULQ R9, AX         \
	SHRQ  $32, AX        \
	SHLQ  $4, AX

// Each form of MATCH leaves in R10 a bit for each slot of the bucket at AX that
// is empty or has the tag. Register 3 has the bits of the tag; Y4 is zero.
#define MATCH_HALF(offset, out) \
	VMOVDQU   offset(SI)(AX*4), Y1 \
	VPXOR     Y0, Y1, Y2           \
	VPAND     Y3, Y2, Y2           \
	VPMINUD   Y1, Y2, Y2           \
	VPCMPEQD  Y4, Y2, Y2           \
	VMOVMSKPS Y2, out

#define MATCH_AVX2 \
	VPBROADCASTD (R8)(BX*8), Y0 \
	MATCH_HALF(0, R10)          \
	MATCH_HALF(32, R11)         \
	SHLL         $8, R11        \
	ORL          R11, R10

#define MATCH_AVX512 \
	VPBROADCASTD (R8)(BX*8), Z0    \
	VMOVDQU32    (SI)(AX*4), Z1    \
	VPTERNLOGD   $0x28, Z3, Z1, Z0 \ // the tag's bits that differ
	VPMINUD      Z1, Z0, Z0        \
	VPTESTNMD    Z0, Z0, K1        \
	KMOVW        K1, R10

// SEEK takes at in DI, rows in DX, table in SI and R12, hashes in R8 and CX, and the row mask in R13.
#define SEEK(match) \
	MOVQ       R12, R9                 \
	SHRQ       $4, R9                  \
	XORL       BX, BX                  \
	JMP        test                    \
loop:                                  \
	LEAQ       AHEAD(BX), R10          \
	CMPQ       R10, CX                 \
	CMOVQGE    BX, R10                 \
	HOME(R10)                          \
	PREFETCHT0 (SI)(AX*4)              \
	HOME(BX)                           \
bucket:                                \
	match                              \
	TZCNTL     R10, R10                \
	JCS        full                    \
	ADDQ       R10, AX                 \
	MOVL       AX, (DI)(BX*4)          \
	MOVL       (SI)(AX*4), AX          \
	ANDL       R13, AX                 \
	DECL       AX                      \
	MOVL       AX, (DX)(BX*4)          \
	INCQ       BX                      \
test:                                  \
	CMPQ       BX, CX                  \
	JL         loop                    \
	VZEROUPPER                         \
	RET                                \
full:                                  \
	ADDQ       $const_BucketSlots, AX  \
	CMPQ       AX, R12                 \
	JB         bucket                  \
	XORL       AX, AX                  \
	JMP        bucket

// func seekAVX2(at, rows, table []uint32, hashes []uint64, rowMask uint32)
TEXT ·seekAVX2(SB), NOSPLIT, $0-100
	MOVQ         at_base+0(FP), DI
	MOVQ         rows_base+24(FP), DX
	MOVQ         table_base+48(FP), SI
	MOVQ         table_len+56(FP), R12
	MOVQ         hashes_base+72(FP), R8
	MOVQ         hashes_len+80(FP), CX
	MOVL         rowMask+96(FP), R13
	MOVL         R13, AX
	NOTL         AX
	VMOVD        AX, X3
	VPBROADCASTD X3, Y3
	VPXOR        Y4, Y4, Y4
	SEEK(MATCH_AVX2)

// func seekAVX512(at, rows, table []uint32, hashes []uint64, rowMask uint32)
TEXT ·seekAVX512(SB), NOSPLIT, $0-100
	MOVQ         at_base+0(FP), DI
	MOVQ         rows_base+24(FP), DX
	MOVQ         table_base+48(FP), SI
	MOVQ         table_len+56(FP), R12
	MOVQ         hashes_base+72(FP), R8
	MOVQ         hashes_len+80(FP), CX
	MOVL         rowMask+96(FP), R13
	MOVL         R13, AX
	NOTL         AX
	VPBROADCASTD AX, Z3
	SEEK(MATCH_AVX512)

// MIXER and MIX are MixOne of Z0, with the multipliers in Z2 and Z3.
#define MIXER \
	MOVQ         $const_firstMultiplier, AX  \
	VPBROADCASTQ AX, Z2                      \
	MOVQ         $const_secondMultiplier, AX \
	VPBROADCASTQ AX, Z3

#define MIX \
	VPMULLQ Z2, Z0, Z0  \
	VPSRLQ  $32, Z0, Z4 \
	VPXORQ  Z4, Z0, Z0  \
	VPMULLQ Z3, Z0, Z0

// func mixAVX512(hashes, words []uint64, seed uint64)
TEXT ·mixAVX512(SB), NOSPLIT, $0-56
	MOVQ         hashes_base+0(FP), DI
	MOVQ         hashes_len+8(FP), CX
	MOVQ         words_base+24(FP), SI
	MOVQ         seed+48(FP), AX
	VPBROADCASTQ AX, Z1
	MIXER
	JMP          test

loop:
	PREFETCHT0 STREAM(SI)
	VMOVDQU64  (SI), Z0
	VPTERNLOGQ $0x96, (DI), Z1, Z0 // the three, xored
	MIX
	VMOVDQU64  Z0, (DI)
	ADDQ       $64, SI
	ADDQ       $64, DI

test:
	SUBQ $8, CX
	JGE  loop
	VZEROUPPER
	RET

// PROBE leaves in z the number for the hashes in Z0, or more than any, from the half at base.
#define PROBE(base, z) \
	VPSRLVQ    Z6, Z0, Z4        \
	VPSLLVQ    Z5, Z0, Z8        \
	VPXORQ     z, z, z           \
	KXNORB     K0, K0, K1        \
	VPGATHERQQ (base)(Z4*8), K1, z \
	VPXORQ     Z8, z, z

// func findCuckooAVX512(c *Cuckoo, out []uint32, words []uint64)
TEXT ·findCuckooAVX512(SB), NOSPLIT, $0-56
	MOVQ         c+0(FP), DX
	MOVQ         out_base+8(FP), DI
	MOVQ         words_base+32(FP), SI
	MOVQ         words_len+40(FP), CX
	MOVQ         Cuckoo_slots(DX), R8
	MOVQ         (Cuckoo_slots+8)(DX), AX
	LEAQ         (R8)(AX*4), R9
	VPBROADCASTQ Cuckoo_seed(DX), Z1
	VPBROADCASTQ Cuckoo_bits(DX), Z5
	MOVL         $64, AX
	VPBROADCASTQ AX, Z6
	VPSUBQ       Z5, Z6, Z6
	VPTERNLOGQ   $0xff, Z11, Z11, Z11     // NoRow
	VPSRLVQ      Z6, Z11, Z7              // none
	MIXER
	JMP          test

loop:
	PREFETCHT0 STREAM(SI)
	VPXORQ     (SI), Z1, Z0
	MIX
	PROBE(R8, Z9)
	VPROLQ     $32, Z0, Z0
	PROBE(R9, Z10)
	VPMINUQ    Z9, Z10, Z9
	VPCMPUQ    $5, Z7, Z9, K1 // not below
	VMOVDQA64  Z11, K1, Z9
	VPMOVQD    Z9, Y9
	VMOVDQU    Y9, (DI)
	ADDQ       $64, SI
	ADDQ       $32, DI

test:
	SUBQ $8, CX
	JGE  loop
	VZEROUPPER
	RET

// func agreeingAVX512(words, others []uint64, rows []uint32) int
TEXT ·agreeingAVX512(SB), NOSPLIT, $0-80
	MOVQ     words_base+0(FP), SI
	MOVQ     words_len+8(FP), CX
	MOVQ     others_base+24(FP), DI
	MOVQ     rows_base+48(FP), DX
	VPCMPEQD Y1, Y1, Y1              // NoRow
	ANDQ     $-8, CX
	XORL     BX, BX
	JMP      test

loop:
	VPCMPUD   $4, (DX)(BX*4), Y1, K1     // not equal
	VMOVDQU64 (SI)(BX*8), Z0
	VPCMPUQ   $4, (DI)(BX*8), Z0, K1, K2
	KORTESTB  K2, K2
	JNZ       done
	ADDQ      $8, BX

test:
	CMPQ BX, CX
	JL   loop

done:
	MOVQ BX, ret+72(FP)
	VZEROUPPER
	RET

// PLACE turns a word in span form into its offset, and leaves its length in n.
#define PLACE(word, n) \
	BZHIL R12, word, n \
	BTRQ  $63, word    \
	SHRXQ R12, word, word

// func agreeingTextBMI(words, others []uint64, rows []uint32, data, otherData []byte) int
TEXT ·agreeingTextBMI(SB), NOSPLIT, $0-128
	MOVQ words_base+0(FP), SI
	MOVQ words_len+8(FP), CX
	MOVQ others_base+24(FP), DI
	MOVQ rows_base+48(FP), R8
	MOVQ data_base+72(FP), R9
	MOVQ otherData_base+96(FP), R10
	MOVL $const_lengthBits, R12
	MOVQ $-1, BX

next:
	INCQ       BX
	CMPQ       BX, CX
	JGE        done
	LEAQ       AHEAD(BX), AX
	CMPQ       AX, CX
	CMOVQGE    BX, AX
	MOVQ       (DI)(AX*8), AX
	PLACE(AX, DX)
	ADDQ       AX, DX
	PREFETCHT0 (R10)(AX*1)
	PREFETCHT0 -1(R10)(DX*1)

	CMPL  (R8)(BX*4), $-1
	JEQ   next
	MOVQ  (SI)(BX*8), AX
	MOVQ  (DI)(BX*8), DX
	TESTQ AX, DX
	JMI   spans
	CMPQ  AX, DX
	JEQ   next
	JMP   done

spans:
	PLACE(AX, R11)
	PLACE(DX, R13)
	CMPL R11, R13
	JNE  done
	ADDQ R9, AX
	ADDQ R10, DX

	// A span has at least 8 bytes. A wider load would touch cache lines that are not needed.
	MOVQ (AX), R14

chunk:
	MOVQ -8(AX)(R11*1), R13
	XORQ -8(DX)(R11*1), R13
	JNZ  done
	SUBQ $8, R11
	CMPQ R11, $8
	JG   chunk
	CMPQ R14, (DX)
	JEQ  next

done:
	MOVQ BX, ret+120(FP)
	RET

#define SIFT(i) \
	MOVQ  (8*i)(SI)(BX*8), AX \
	IMULQ R9, AX              \
	SHRXQ R10, AX, AX         \
	SHRXQ R12, AX, R11        \
	MOVQ  (R8)(R11*8), R11    \
	LEAL  i(BX), R13          \
	MOVL  R13, (DI)(DX*4)     \
	BTQ   AX, R11             \
	ADCQ  $0, DX

// func siftBMI(s *Sieve, at []uint32, words []uint64) int
TEXT ·siftBMI(SB), NOSPLIT, $0-64
	MOVQ s+0(FP), AX
	MOVQ Sieve_bits(AX), R8
	MOVQ Sieve_multiplier(AX), R9
	MOVQ Sieve_shift(AX), R10
	MOVQ at_base+8(FP), DI
	MOVQ words_base+32(FP), SI
	MOVQ words_len+40(FP), CX
	MOVL $6, R12
	XORL BX, BX
	XORL DX, DX
	JMP  test

loop:
	PREFETCHT0 STREAM(SI)(BX*8)
	SIFT(0)
	SIFT(1)
	SIFT(2)
	SIFT(3)
	SIFT(4)
	SIFT(5)
	SIFT(6)
	SIFT(7)
	ADDQ       $8, BX

test:
	CMPQ BX, CX
	JL   loop
	MOVQ DX, ret+56(FP)
	RET
