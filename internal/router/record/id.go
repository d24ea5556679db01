package record

import (
	"encoding/base32"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// NewID returns an ID for a request made at the given time.
func NewID(at time.Time) string {
	// An ID is no secret: the random part only keeps two requests of one instant apart.
	const randomBytes = 5
	var stamp, random [8]byte
	binary.BigEndian.PutUint64(stamp[:], uint64(at.UnixNano()))
	binary.BigEndian.PutUint64(random[:], rand.Uint64())
	return hex.EncodeToString(stamp[:]) + "-" + base32.StdEncoding.EncodeToString(random[:randomBytes])
}

// TimeOf returns the time that an ID was made for.
func TimeOf(id string) time.Time {
	stamp, _, _ := strings.Cut(id, "-")
	nanos, _ := strconv.ParseInt(stamp, 16, 64) // any other text gives a time that matches nothing
	return time.Unix(0, nanos)
}
