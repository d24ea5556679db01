package encoder

func vectorised() (func([]float32, int, []float32, int, []float32), func([]float32, []byte)) {
	return tileNEON, plainWiden
}

//go:noescape
func tileNEON(y []float32, yStride int, x []float32, xStride int, panel []float32)
