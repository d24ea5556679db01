#include "textflag.h"

// One row of the tile lives in four registers. V24 to V27 hold the panel's current row.
#define ZERO(v) VEOR v.B16, v.B16, v.B16
#define CLEAR(a, b, c, d) ZERO(a); ZERO(b); ZERO(c); ZERO(d)
#define ADD_ROW(x, a, b, c, d) \
	VLD1R.P 4(x), [V28.S4]; \
	VFMLA   V24.S4, V28.S4, a.S4; \
	VFMLA   V25.S4, V28.S4, b.S4; \
	VFMLA   V26.S4, V28.S4, c.S4; \
	VFMLA   V27.S4, V28.S4, d.S4
#define STORE(a, b, c, d) VST1 [a.S4, b.S4, c.S4, d.S4], (R0); ADD R1<<2, R0

// func tileNEON(y []float32, yStride int, x []float32, xStride int, panel []float32)
TEXT ·tileNEON(SB), NOSPLIT, $0-88
	MOVD x_base+32(FP), R4
	MOVD xStride+56(FP), R1
	MOVD panel_base+64(FP), R2
	MOVD panel_len+72(FP), R3
	ADD  R1<<2, R4, R5
	ADD  R1<<2, R5, R6
	ADD  R1<<2, R6, R7
	ADD  R1<<2, R7, R8
	ADD  R1<<2, R8, R9
	CLEAR(V0, V1, V2, V3)
	CLEAR(V4, V5, V6, V7)
	CLEAR(V8, V9, V10, V11)
	CLEAR(V12, V13, V14, V15)
	CLEAR(V16, V17, V18, V19)
	CLEAR(V20, V21, V22, V23)

term:
	VLD1.P 64(R2), [V24.S4, V25.S4, V26.S4, V27.S4]
	ADD_ROW(R4, V0, V1, V2, V3)
	ADD_ROW(R5, V4, V5, V6, V7)
	ADD_ROW(R6, V8, V9, V10, V11)
	ADD_ROW(R7, V12, V13, V14, V15)
	ADD_ROW(R8, V16, V17, V18, V19)
	ADD_ROW(R9, V20, V21, V22, V23)
	SUBS   $16, R3
	BGT    term

	MOVD y_base+0(FP), R0
	MOVD yStride+24(FP), R1
	STORE(V0, V1, V2, V3)
	STORE(V4, V5, V6, V7)
	STORE(V8, V9, V10, V11)
	STORE(V12, V13, V14, V15)
	STORE(V16, V17, V18, V19)
	STORE(V20, V21, V22, V23)
	RET
