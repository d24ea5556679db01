//go:build race

package train

func init() { underRaceDetector = true }
