//go:build !purego

#include "textflag.h"

// Steps read up to three windows ahead, and each writes 16 elements of up to 64 bytes.
#define SRC_MARGIN 192
#define OUT_MARGIN 1088

// An element must end by this place in the window, which rules out long literals.
#define LAST 61

DATA ramp<>+0(SB)/8, $0x0706050403020100
DATA ramp<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA ramp<>+16(SB)/8, $0x1716151413121110
DATA ramp<>+24(SB)/8, $0x1f1e1d1c1b1a1918
DATA ramp<>+32(SB)/8, $0x2726252423222120
DATA ramp<>+40(SB)/8, $0x2f2e2d2c2b2a2928
DATA ramp<>+48(SB)/8, $0x3736353433323130
DATA ramp<>+56(SB)/8, $0x3f3e3d3c3b3a3938
GLOBL ramp<>(SB), RODATA|NOPTR, $64

#define SPREAD(value, Z) \
	MOVL         $value, AX \
	VPBROADCASTD AX, Z

#define MASK(value, K) \
	MOVQ  $value, AX \
	KMOVQ AX, K

// HOP moves the lanes of K on by the hops in Z2, and doubles those.
#define HOP(K) \
	VPERMB Z2, Z3, K, Z3 \
	VPERMB Z2, Z2, Z2

#define SUM(lanes) \
	VALIGND $(16-lanes), Z16, Z8, Z9 \
	VPADDD  Z9, Z8, Z8

// The frame holds each element's source address, and CX and DX their lengths.
#define COPY(i, V, lengths) \
	MOVQ    (8*(i))(SP), AX \
	VMOVDQU64 (AX), V       \
	VMOVDQU64 V, (DI)       \
	MOVBLZX lengths, BX     \
	SHRQ    $8, lengths     \
	ADDQ    BX, DI

#define COPY4(i, V, lengths) COPY(i, V, lengths); COPY(i+1, V, lengths); COPY(i+2, V, lengths); COPY(i+3, V, lengths)
#define COPY16(V) COPY4(0, V, CX); COPY4(4, V, CX); COPY4(8, V, DX); COPY4(12, V, DX)

// func decodeDense(out, src []byte, d, s int) (nextD, nextS int)
TEXT ·decodeDense(SB), 0, $128-80
	MOVQ out_base+0(FP), R8
	MOVQ out_len+8(FP), R10
	LEAQ -OUT_MARGIN(R8)(R10*1), R10
	MOVQ d+48(FP), DI
	ADDQ R8, DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R11
	LEAQ -SRC_MARGIN(SI)(R11*1), R11
	ADDQ s+56(FP), SI

	VPXORD    Z16, Z16, Z16
	VMOVDQU64 ramp<>(SB), Z17
	SPREAD(0x02020202, Z18)
	VPADDB    Z17, Z18, Z18
	SPREAD(0x03030303, Z19)
	SPREAD(0x3f3f3f3f, Z20)
	SPREAD(0x40030200, Z21)       // the size of each kind of copy; a far one never fits
	SPREAD((LAST*0x01010101), Z22)
	SPREAD(0x03020100, Z23)
	SPREAD(1, Z24)
	SPREAD(3, Z25)
	SPREAD(7, Z26)
	SPREAD(63, Z27)
	SPREAD(0xffff, Z28)
	SPREAD(0xff, Z29)
	SPREAD(0x700, Z30)
	SPREAD(16, Z31)
	MASK(0xf0f0f0f0f0f0f0f0, K4)
	MASK(0xff00ff00ff00ff00, K5)
	MASK(0xffff0000ffff0000, K6)
	MASK(0xffffffff00000000, K7)

	CMPQ      SI, R11
	JGE       done
	VMOVDQU64 (SI), Z15
	MOVL      $-1, R13

step:
	// Z1: for each byte, were it a tag, where the next tag is, or its own place if that is too far.
	VMOVDQA64 Z15, Z0
	VPTESTNMB Z19, Z0, K1
	VPANDD    Z19, Z0, Z1
	VPSHUFB   Z1, Z21, Z1
	VPADDB    Z17, Z1, Z1
	VPSRLW    $2, Z0, Z2
	VPANDD    Z20, Z2, Z2
	VPADDB    Z18, Z2, K1, Z1
	VPCMPUB   $6, Z22, Z1, K1
	VMOVDQU8  Z17, K1, Z1

	// Z3: in all four bytes of lane n, the place that n hops reach. R12: the place after 16.
	VPERMB.Z Z1, Z16, K4, Z3
	VPERMB   Z1, Z1, Z2
	HOP(K5)
	HOP(K6)
	HOP(K7)
	VMOVD    X2, R12
	MOVBLZX  R12, R12
	VMOVDQU64 (SI)(R12*1), Z15

	// The elements of the step before are copied only now that their addresses are
	// long known. Waiting for those, they would fill the processor's queues.
	// R13 is negative if there are none, and otherwise marks those over 16 bytes.
	TESTL R13, R13
	JS    copied
	JNZ   long
	COPY16(X13)

copied:
	CMPQ SI, R11
	JGE  done
	CMPQ DI, R10
	JGE  done

	// K1 the lanes that have an element, K2 the copies, K3 the near copies. Z4 their first bytes.
	VPERMB   Z1, Z3, Z4
	VPCMPD   $4, Z3, Z4, K1
	KMOVW    K1, AX
	TESTL    $0x80, AX
	JZ       done
	VPADDB   Z23, Z3, Z4
	VPERMB   Z0, Z4, Z4
	VPTESTMD Z25, Z4, K1, K2
	VPTESTMD Z24, Z4, K2, K3

	// Z5 the lengths, Z6 the offsets.
	VPSRLD     $2, Z4, Z5
	VPANDD     Z27, Z5, Z5
	VPANDD     Z26, Z5, K3, Z5
	VPADDD     Z25, Z5, K3, Z5
	VPADDD.Z   Z24, Z5, K1, Z5
	VPSRLD     $8, Z4, Z6
	VPANDD     Z28, Z6, Z6
	VPANDD     Z29, Z6, K3, Z6
	VPSLLD     $3, Z4, Z7
	VPTERNLOGD $0xf8, Z30, Z7, K3, Z6 // Z6 | Z7&Z30

	// Z8 where each element's output ends and Z9 where it starts, counting from DI.
	VMOVDQA64 Z5, Z8
	SUM(1)
	SUM(2)
	SUM(4)
	SUM(8)
	VPSUBD    Z5, Z8, Z9

	// Z10 where its bytes are: from SI for a literal, from DI for a copy, which must not overlap or precede out.
	VPANDD       Z27, Z3, Z10
	VPADDD       Z24, Z10, Z10
	VPSUBD       Z6, Z9, K2, Z10
	MOVQ         R8, AX
	SUBQ         DI, AX
	VPBROADCASTD AX, Z7
	VPCMPD       $1, Z7, Z10, K2, K1
	VPCMPD       $1, Z5, Z6, K2, K3
	KORTESTW     K1, K3
	JNZ          done

	VPBROADCASTQ  SI, Z11
	VMOVDQA64     Z11, Z12
	VPBROADCASTQ  DI, K2, Z11
	KSHIFTRW      $8, K2, K2
	VPBROADCASTQ  DI, K2, Z12
	VPMOVSXDQ     Y10, Z13
	VEXTRACTI64X4 $1, Z10, Y10
	VPMOVSXDQ     Y10, Z14
	VPADDQ        Z13, Z11, Z11
	VPADDQ        Z14, Z12, Z12
	VMOVDQU64     Z11, (SP)
	VMOVDQU64     Z12, 64(SP)

	ADDQ    R12, SI
	VPMOVDB Z5, X1
	VMOVQ   X1, CX
	VPEXTRQ $1, X1, DX
	VPCMPD  $6, Z31, Z5, K1
	KMOVW   K1, R13
	JMP     step

long:
	COPY16(Z13)
	JMP copied

done:
	SUBQ R8, DI
	SUBQ src_base+24(FP), SI
	MOVQ DI, nextD+64(FP)
	MOVQ SI, nextS+72(FP)
	VZEROUPPER
	RET
