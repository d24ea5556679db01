#include "textflag.h"

// One row of the tile lives in two registers. Y12 and Y13 hold the panel's current row.
#define CLEAR(left, right) VXORPS left, left, left; VXORPS right, right, right
#define ADD(x, left, right) VBROADCASTSS x, Y14; VFMADD231PS Y12, Y14, left; VFMADD231PS Y13, Y14, right
#define STORE(left, right) VMOVUPS left, (DI); VMOVUPS right, 32(DI); LEAQ (DI)(DX*4), DI

// func tileAVX2(y []float32, yStride int, x []float32, xStride int, panel []float32)
TEXT ·tileAVX2(SB), NOSPLIT, $0-88
	MOVQ x_base+32(FP), SI
	MOVQ xStride+56(FP), AX
	MOVQ panel_base+64(FP), BX
	MOVQ panel_len+72(FP), CX
	SHLQ $2, AX
	LEAQ (SI)(AX*2), R8
	ADDQ AX, R8 // the fourth row of x
	CLEAR(Y0, Y1)
	CLEAR(Y2, Y3)
	CLEAR(Y4, Y5)
	CLEAR(Y6, Y7)
	CLEAR(Y8, Y9)
	CLEAR(Y10, Y11)

term:
	VMOVUPS (BX), Y12
	VMOVUPS 32(BX), Y13
	ADD((SI), Y0, Y1)
	ADD((SI)(AX*1), Y2, Y3)
	ADD((SI)(AX*2), Y4, Y5)
	ADD((R8), Y6, Y7)
	ADD((R8)(AX*1), Y8, Y9)
	ADD((R8)(AX*2), Y10, Y11)
	ADDQ $4, SI
	ADDQ $4, R8
	ADDQ $64, BX
	SUBQ $16, CX
	JG   term

	MOVQ y_base+0(FP), DI
	MOVQ yStride+24(FP), DX
	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	STORE(Y8, Y9)
	STORE(Y10, Y11)
	VZEROUPPER
	RET

// func widenAVX2(to []float32, steps []byte)
TEXT ·widenAVX2(SB), NOSPLIT, $0-48
	MOVQ to_base+0(FP), DI
	MOVQ steps_base+24(FP), SI
	MOVQ steps_len+32(FP), CX

sixteen:
	VPMOVSXBD (SI), Y0
	VPMOVSXBD 8(SI), Y1
	VCVTDQ2PS Y0, Y0
	VCVTDQ2PS Y1, Y1
	VMOVUPS   Y0, (DI)
	VMOVUPS   Y1, 32(DI)
	ADDQ      $16, SI
	ADDQ      $64, DI
	SUBQ      $16, CX
	JG        sixteen
	VZEROUPPER
	RET
