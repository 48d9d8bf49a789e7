#include "textflag.h"

// Both kernels keep the tile's sums in registers 0 to 11, two for each row.
// For each input they widen the panel's low halves into register 12 and its
// high halves into 13, and add each row's value times those. They prefetch the
// next panel, which follows this one in memory.
//
//	DI, R8   dst and its stride in bytes
//	SI, R10  rows 0 and 3 of x; R9 is its stride in bytes
//	BX, R11  the panel and its size in bytes; CX counts the bytes left

#define ROW(from, value, low, high, lowSum, highSum) \
	VBROADCASTSS from, value         \
	VFMADD231PS  low, value, lowSum  \
	VFMADD231PS  high, value, highSum

#define LOAD(lowSum, highSum) \
	VMOVUPS (AX), lowSum    \
	VMOVUPS 64(AX), highSum \
	ADDQ    R8, AX

#define STORE(lowSum, highSum) \
	VMOVUPS lowSum, (AX)    \
	VMOVUPS highSum, 64(AX) \
	ADDQ    R8, AX

#define NEXT \
	PREFETCHT1 (BX)(R11*1) \
	ADDQ       $4, SI      \
	ADDQ       $4, R10     \
	ADDQ       $64, BX     \
	SUBQ       $64, CX

// func tileAVX512(dst []float32, dstStride int, x []float32, xStride int, panel []uint32)
TEXT ·tileAVX512(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dstStride+24(FP), R8
	MOVQ x_base+32(FP), SI
	MOVQ xStride+56(FP), R9
	MOVQ panel_base+64(FP), BX
	MOVQ panel_len+72(FP), R11
	SHLQ $2, R8
	SHLQ $2, R9
	SHLQ $2, R11
	MOVQ R11, CX
	LEAQ (SI)(R9*2), R10
	ADDQ R9, R10
	MOVL $0xFFFF0000, AX
	VPBROADCASTD AX, Z15

	MOVQ DI, AX
	LOAD(Z0, Z1)
	LOAD(Z2, Z3)
	LOAD(Z4, Z5)
	LOAD(Z6, Z7)
	LOAD(Z8, Z9)
	LOAD(Z10, Z11)

input:
	VMOVDQU32 (BX), Z13
	VPSLLD    $16, Z13, Z12
	VPANDD    Z15, Z13, Z13
	ROW((SI), Z14, Z12, Z13, Z0, Z1)
	ROW((SI)(R9*1), Z14, Z12, Z13, Z2, Z3)
	ROW((SI)(R9*2), Z14, Z12, Z13, Z4, Z5)
	ROW((R10), Z14, Z12, Z13, Z6, Z7)
	ROW((R10)(R9*1), Z14, Z12, Z13, Z8, Z9)
	ROW((R10)(R9*2), Z14, Z12, Z13, Z10, Z11)
	NEXT
	JNZ input

	MOVQ DI, AX
	STORE(Z0, Z1)
	STORE(Z2, Z3)
	STORE(Z4, Z5)
	STORE(Z6, Z7)
	STORE(Z8, Z9)
	STORE(Z10, Z11)
	VZEROUPPER
	RET

// tileAVX2 takes two passes, each over 8 of an input's 16 words. DX is the
// pass's offset in bytes, in the panel and in dst alike.
//
// func tileAVX2(dst []float32, dstStride int, x []float32, xStride int, panel []uint32)
TEXT ·tileAVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ dstStride+24(FP), R8
	MOVQ xStride+56(FP), R9
	MOVQ panel_len+72(FP), R11
	SHLQ $2, R8
	SHLQ $2, R9
	SHLQ $2, R11
	VPCMPEQD Y15, Y15, Y15
	VPSLLD   $16, Y15, Y15
	XORQ DX, DX

pass:
	MOVQ x_base+32(FP), SI
	MOVQ panel_base+64(FP), BX
	ADDQ DX, BX
	MOVQ R11, CX
	LEAQ (SI)(R9*2), R10
	ADDQ R9, R10

	LEAQ (DI)(DX*1), AX
	LOAD(Y0, Y1)
	LOAD(Y2, Y3)
	LOAD(Y4, Y5)
	LOAD(Y6, Y7)
	LOAD(Y8, Y9)
	LOAD(Y10, Y11)

input:
	VMOVDQU (BX), Y13
	VPSLLD  $16, Y13, Y12
	VPAND   Y15, Y13, Y13
	ROW((SI), Y14, Y12, Y13, Y0, Y1)
	ROW((SI)(R9*1), Y14, Y12, Y13, Y2, Y3)
	ROW((SI)(R9*2), Y14, Y12, Y13, Y4, Y5)
	ROW((R10), Y14, Y12, Y13, Y6, Y7)
	ROW((R10)(R9*1), Y14, Y12, Y13, Y8, Y9)
	ROW((R10)(R9*2), Y14, Y12, Y13, Y10, Y11)
	NEXT
	JNZ input

	LEAQ (DI)(DX*1), AX
	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	STORE(Y8, Y9)
	STORE(Y10, Y11)

	ADDQ $32, DX
	CMPQ DX, $64
	JNE  pass
	VZEROUPPER
	RET
