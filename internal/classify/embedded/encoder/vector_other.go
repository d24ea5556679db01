//go:build !amd64 && !arm64

package encoder

func vectorised() (func([]float32, int, []float32, int, []float32), func([]float32, []byte)) {
	return plainTile, plainWiden
}
