package record

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// NewID returns an ID for a request made at the given time.
func NewID(at time.Time) string {
	const randomLetters = 8
	return fmt.Sprintf("%016x-%s", at.UnixNano(), rand.Text()[:randomLetters])
}

// TimeOf returns the time that an ID was made for.
func TimeOf(id string) time.Time {
	stamp, _, _ := strings.Cut(id, "-")
	nanos, _ := strconv.ParseInt(stamp, 16, 64) // any other text gives a time that matches nothing
	return time.Unix(0, nanos)
}
