package redact

import (
	"math"
	"strings"
)

var longRun = lazily(`[\w+/-]{32,}={0,2}`)

// entropy is Shannon's, in bits for each byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if share := float64(count) / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

// looksRandom tells a generated key from a long path or identifier. Words keep to one kind of character for
// several letters, while random text changes kind at about every other one.
func looksRandom(run string) bool {
	const (
		leastChanges = 0.25
		leastLetters = 30
		commitLength = 40
	)
	if strings.Trim(run, "0123456789abcdefABCDEF-") == "" {
		// Prompts often name a commit or a UUID, and these are seldom secret.
		return len(run) != commitLength && !strings.Contains(run, "-")
	}
	var letters, changes int
	last := separator
	for i := range len(run) {
		kind := kindOf(run[i])
		if kind != separator {
			letters++
			if last != separator && kind != last && (last != upper || kind != lower) {
				changes++
			}
		}
		last = kind
	}
	return letters >= leastLetters && float64(changes) >= leastChanges*float64(letters)
}

type characterKind int

const (
	separator characterKind = iota
	lower
	upper
	digit
)

func kindOf(c byte) characterKind {
	switch {
	case 'a' <= c && c <= 'z':
		return lower
	case 'A' <= c && c <= 'Z':
		return upper
	case '0' <= c && c <= '9':
		return digit
	default:
		return separator
	}
}
