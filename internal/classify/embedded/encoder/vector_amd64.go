package encoder

import "golang.org/x/sys/cpu"

func vectorised() (func([]float32, int, []float32, int, []float32), func([]float32, []byte)) {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return tileAVX2, widenAVX2
	}
	return plainTile, plainWiden
}

//go:noescape
func tileAVX2(y []float32, yStride int, x []float32, xStride int, panel []float32)

//go:noescape
func widenAVX2(to []float32, steps []byte)
