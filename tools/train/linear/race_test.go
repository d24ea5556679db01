//go:build race

package linear

func init() { underRaceDetector = true }
