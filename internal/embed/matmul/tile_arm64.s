#include "textflag.h"

// tileNEON takes two passes, each over 8 of an input's 16 words. It keeps the
// sums in V0 to V23, four for each row. For each input it widens the panel's
// low halves into V24 and V25 and its high halves into V26 and V27, and adds
// each row's value times those.
//
//	R0, R1     dst and its stride in bytes
//	R2, R3     x and its stride in bytes; R10 to R15 walk its rows
//	R4, R5     the panel and its number of inputs; R8 walks it and R9 counts down
//	R6         the pass's offset in bytes, in the panel and in dst alike

#define ROW(from, a, b, c, d) \
	VLD1R.P 4(from), [V28.S4]    \
	VFMLA   V24.S4, V28.S4, a.S4 \
	VFMLA   V25.S4, V28.S4, b.S4 \
	VFMLA   V26.S4, V28.S4, c.S4 \
	VFMLA   V27.S4, V28.S4, d.S4

#define LOAD(a, b, c, d) \
	VLD1 (R7), [a.S4, b.S4]  \
	ADD  $64, R7, R16        \
	VLD1 (R16), [c.S4, d.S4] \
	ADD  R1, R7

#define STORE(a, b, c, d) \
	VST1 [a.S4, b.S4], (R7)  \
	ADD  $64, R7, R16        \
	VST1 [c.S4, d.S4], (R16) \
	ADD  R1, R7

// func tileNEON(dst []float32, dstStride int, x []float32, xStride int, panel []uint32)
TEXT ·tileNEON(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dstStride+24(FP), R1
	MOVD x_base+32(FP), R2
	MOVD xStride+56(FP), R3
	MOVD panel_base+64(FP), R4
	MOVD panel_len+72(FP), R5
	LSL  $2, R1
	LSL  $2, R3
	LSR  $4, R5
	MOVD $0xFFFF0000, R7
	VDUP R7, V31.S4
	MOVD $0, R6

pass:
	ADD  R6, R4, R8
	MOVD R5, R9
	MOVD R2, R10
	ADD  R3, R10, R11
	ADD  R3, R11, R12
	ADD  R3, R12, R13
	ADD  R3, R13, R14
	ADD  R3, R14, R15

	ADD R6, R0, R7
	LOAD(V0, V1, V2, V3)
	LOAD(V4, V5, V6, V7)
	LOAD(V8, V9, V10, V11)
	LOAD(V12, V13, V14, V15)
	LOAD(V16, V17, V18, V19)
	LOAD(V20, V21, V22, V23)

input:
	VLD1 (R8), [V26.S4, V27.S4]
	VSHL $16, V26.S4, V24.S4
	VSHL $16, V27.S4, V25.S4
	VAND V31.B16, V26.B16, V26.B16
	VAND V31.B16, V27.B16, V27.B16
	ROW(R10, V0, V1, V2, V3)
	ROW(R11, V4, V5, V6, V7)
	ROW(R12, V8, V9, V10, V11)
	ROW(R13, V12, V13, V14, V15)
	ROW(R14, V16, V17, V18, V19)
	ROW(R15, V20, V21, V22, V23)
	ADD  $64, R8
	SUBS $1, R9
	BNE  input

	ADD R6, R0, R7
	STORE(V0, V1, V2, V3)
	STORE(V4, V5, V6, V7)
	STORE(V8, V9, V10, V11)
	STORE(V12, V13, V14, V15)
	STORE(V16, V17, V18, V19)
	STORE(V20, V21, V22, V23)

	ADD $32, R6
	CMP $64, R6
	BNE pass
	RET
