//go:build !race

package trial

// The simulations are pure arithmetic, which the race detector only slows.
func init() { underRaceDetector = false }
