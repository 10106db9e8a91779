//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A cell reads 64 bytes behind its head. The Bound of out covers writing as many.
#define MARGIN 80

// Cells are matched in blocks and then written. In one loop, each look into the
// tables would wait to learn where the cell before it is written.
#define BLOCK 128

// CANDIDATE turns an offset into a candidate, and keeps the better in BX.
#define CANDIDATE(offset) \
	MOVWLZX   offset, offset     \
	MOVQ      R9, CX             \
	SUBQ      offset, CX         \
	VPCMPEQB  (SI)(CX*1), Y0, Y1 \
	VPMOVMSKB Y1, CX             \
	NOTL      CX                 \
	TZCNTL    CX, CX             \
	SHLL      $16, CX            \
	XORL      $0xffff, offset    \
	ORL       CX, offset         \
	CMPL      offset, BX         \
	CMOVLHI   offset, BX

#define HASH(i, slot) \
	MOVQ  (SI)(R9*1), CX                       \
	MOVQ  8(SI)(R9*1), slot                    \
	ANDQ  (cellEncoder_masks+16*i)(R8), CX     \
	ANDQ  (cellEncoder_masks+16*i+8)(R8), slot \
	IMULQ R13, CX                              \
	XORQ  CX, slot                             \
	IMULQ R13, slot                            \
	SHRQ  $(64-const_tableBits), slot

// SWAP enters the cell in a table, and turns slot into the offset of the one it replaces.
#define SWAP(i, slot) \
	MOVWLZX (cellEncoder_tables+(2<<const_tableBits)*i)(R8)(slot*2), CX \
	MOVW    R9, (cellEncoder_tables+(2<<const_tableBits)*i)(R8)(slot*2) \
	MOVL    R9, slot                                                    \
	SUBL    CX, slot

// LITERAL writes CX bytes from R15 on. The tag counts unless there are none.
#define LITERAL \
	VMOVDQU (SI)(R15*1), Y1   \
	VMOVDQU 32(SI)(R15*1), Y2 \
	LEAL    -4(CX*4), AX      \
	MOVB    AX, (DI)          \
	VMOVDQU Y1, 1(DI)         \
	VMOVDQU Y2, 33(DI)        \
	ADDQ    CX, DI            \
	CMPL    CX, $1            \
	SBBQ    $-1, DI

// func shortCellsAVX2(e *cellEncoder)
// SI src, R9 at, R11 its limit, DI the place in out, R12 a cell of the block, R15 written.
// The frame holds the best candidate and the size of each cell of the block.
TEXT ·shortCellsAVX2(SB), 0, $1024-8
	MOVQ e+0(FP), R8
	MOVQ cellEncoder_src(R8), SI
	MOVQ (cellEncoder_src+8)(R8), R11
	SUBQ $MARGIN, R11
	MOVQ cellEncoder_out(R8), DI
	ADDQ cellEncoder_d(R8), DI

block:
	MOVQ cellEncoder_at(R8), R9
	MOVQ $0x9e3779b97f4a7c15, R13
	XORL R12, R12

match:
	CMPQ    R9, R11
	JGE     matched
	MOVL    (SI)(R9*1), R14
	CMPL    R14, $(const_longestShortLiteral-4)
	JA      matched
	VMOVDQU (SI)(R9*1), Y0
	HASH(0, AX)
	HASH(1, DX)
	SWAP(0, AX)
	SWAP(1, DX)
	MOVWLZX (cellEncoder_bySize+8)(R8)(R14*2), CX
	MOVW    R9, (cellEncoder_bySize+8)(R8)(R14*2)
	MOVL    R9, R10
	SUBL    CX, R10
	XORL    BX, BX
	CANDIDATE(R10)
	CANDIDATE(AX)
	CANDIDATE(DX)
	LEAL    4(R14), R10
	MOVL    BX, (SP)(R12*8)
	MOVL    R10, 4(SP)(R12*8)
	ADDQ    R10, R9
	INCL    R12
	CMPL    R12, $BLOCK
	JB      match

matched:
	TESTL R12, R12
	JZ    done
	MOVQ  cellEncoder_at(R8), R9
	MOVQ  cellEncoder_written(R8), R15
	MOVL  R12, R13
	XORL  R12, R12

write:
	MOVL (SP)(R12*8), BX
	MOVL 4(SP)(R12*8), R10

	// BX the length, DX the offset.
	MOVL    BX, DX
	NOTL    DX
	SHRL    $16, BX
	CMPL    BX, R10
	CMOVLHI R10, BX
	CMPL    BX, $4
	JB      unmatched
	ANDL    $0xffff, DX
	JZ      unmatched

	// R14 how far the match goes back.
	MOVQ      R9, CX
	SUBQ      DX, CX
	XORL      R14, R14
	CMPQ      CX, $const_reach
	JB        measured
	VMOVDQU   -const_reach(SI)(R9*1), Y1
	VPCMPEQB  -const_reach(SI)(CX*1), Y1, Y1
	VPMOVMSKB Y1, R14
	NOTL      R14
	LZCNTL    R14, R14

measured:
	MOVL    R9, CX
	SUBL    R15, CX
	CMPL    R14, CX
	CMOVLHI CX, R14
	SUBL    R14, CX
	LITERAL
	LEAQ    (R9)(BX*1), R15
	ADDL    R14, BX

	// AX the far form of the copy, CX the near one.
	MOVL    DX, AX
	SHLL    $8, AX
	MOVWLZX AX, CX
	LEAL    (const_copy2-4)(AX)(BX*4), AX
	LEAL    (const_copy1-16)(CX)(BX*4), CX
	MOVL    DX, R14
	SHRL    $8, R14
	SHLL    $5, R14
	ORL     R14, CX
	LEAL    4(BX), R14
	SHRL    $4, R14
	SHRL    $11, DX
	ORL     R14, DX
	CMOVLEQ CX, AX
	MOVL    AX, (DI)
	CMPL    DX, $1
	SBBQ    $-3, DI

next:
	ADDQ R10, R9
	INCL R12
	CMPL R12, R13
	JB   write
	MOVQ R9, cellEncoder_at(R8)
	MOVQ R15, cellEncoder_written(R8)
	JMP  block

unmatched:
	MOVL R9, CX
	SUBL R15, CX
	LITERAL
	MOVQ R9, R15
	JMP  next

done:
	SUBQ cellEncoder_out(R8), DI
	MOVQ DI, cellEncoder_d(R8)
	VZEROUPPER
	RET
