//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// AX holds the next bits of input, and the low byte of CX how many of them count as read from SI.
// DX is the entry for the next symbol, DI where its bytes go, and BX the symbols.

// REFILL leaves all 64 bits of AX valid. A match takes at most 48, so the next entry can be looked up before the next refill.
#define REFILL \
	SHLXQ CX, (SI), R11 \
	ORQ   R11, AX       \
	MOVL  CX, R11       \
	NOTL  R11           \
	SHRL  $3, R11       \
	ANDL  $7, R11       \
	ADDQ  R11, SI       \
	ORL   $56, CX

#define CONSUME \
	SHRXQ DX, AX, AX \
	SUBL  DX, CX

#define LOOKUP(table, bits) \
	MOVL AX, DX                \
	ANDL $((1<<bits)-1), DX    \
	MOVL table(BX)(DX*4), DX

#define FOLLOW(table) \
	CONSUME                \
	RORXL $8, DX, R11      \
	ANDL  $63, R11         \
	BZHIL R11, AX, R11     \
	SHRL  $16, DX          \
	ADDL  R11, DX          \
	MOVL  table(BX)(DX*4), DX

// VALUE consumes a length or a distance.
#define VALUE(into) \
	BZHIQ DX, AX, into     \
	CONSUME                \
	RORXL $8, DX, R11      \
	SHRXQ R11, into, into  \
	SHRL  $16, DX          \
	ADDQ  DX, into

// func decodeBMI(s *symbols) stop
TEXT ·decodeBMI(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), BX
	MOVQ symbols_in(BX), SI
	MOVQ (symbols_in+8)(BX), R8
	LEAQ -8(SI)(R8*1), R8 // the last place to read from
	MOVQ symbols_out(BX), R10
	MOVQ (symbols_out+8)(BX), R9
	LEAQ -const_outputMargin(R10)(R9*1), R9 // the last place to start a symbol
	MOVQ symbols_end(BX), DI
	ADDQ R10, DI

	MOVQ symbols_bit(BX), DX
	MOVQ DX, AX
	SHRQ $3, AX
	ADDQ AX, SI
	ANDL $7, DX
	XORL AX, AX
	XORL CX, CX
	REFILL
	CONSUME
	LOOKUP(symbols_literals, const_literalBits)

	PCALIGN $32
next:
	CMPQ SI, R8
	JA   margin
	CMPQ DI, R9
	JA   margin
	REFILL

	// Whether a literal or a match comes next cannot be predicted, so both take
	// one path: a literal is stored, and followed by a match of no consequence.
symbol:
	TESTL   $const_isSpecial, DX
	JNZ     specialLiteral
	MOVLQSX DX, R15
	SARQ    $63, R15 // -1 for a literal, and otherwise 0
	VALUE(R12)
	MOVB    R12, (DI)
	LOOKUP(symbols_distances, const_distanceBits)
	ANDNL   DX, R15, DX
	TESTL   $const_isSpecial, DX
	JNZ     specialDistance

distance:
	VALUE(R13)
	LOOKUP(symbols_literals, const_literalBits)
	MOVQ    DI, R14
	SUBQ    R13, R14      // where the match comes from
	ANDNQ   R12, R15, R12 // its length
	SUBQ    R15, DI
	CMOVQCS R10, R14
	MOVQ    DI, R11       // where it goes
	ADDQ    R12, DI
	CMPQ    R14, R10
	JL      bad
	CMPQ    R13, R12
	JB      overlapping

copy:
	MOVOU (R14), X0
	MOVOU X0, (R11)
	ADDQ  $16, R11
	CMPQ  R11, DI
	JAE   next
	ADDQ  $16, R14
	JMP   copy

	// Each round doubles the repeated pattern, until it fills a register.
overlapping:
	CMPQ  R13, $16
	JAE   copy
	MOVOU (R14), X0
	MOVOU X0, (R11)
	ADDQ  R13, R11
	ADDQ  R13, R13
	CMPQ  R11, DI
	JB    overlapping
	JMP   next

specialDistance:
	TESTL $const_isLink, DX
	JZ    invalid
	FOLLOW(symbols_distances)
	TESTL $const_isSpecial, DX
	JZ    distance
	JMP   invalid

specialLiteral:
	TESTL $const_isLink, DX
	JZ    notLink
	FOLLOW(symbols_literals)
	JMP   symbol

notLink:
	BTL  $16, DX
	JCC  invalid
	CONSUME
	MOVQ $const_blockEnded, DX
	JMP  done

invalid:
	CONSUME

bad:
	MOVQ $const_badSymbol, DX
	JMP  done

margin:
	MOVQ $const_atMargin, DX

done:
	SUBQ symbols_in(BX), SI
	SHLQ $3, SI
	ANDL $63, CX
	SUBQ CX, SI
	MOVQ SI, symbols_bit(BX)
	SUBQ R10, DI
	MOVQ DI, symbols_end(BX)
	MOVQ DX, ret+8(FP)
	RET
