package wire

import (
	"bytes"
	"slices"
	"strings"
)

// HasPrefix reports whether a text starts with any of some prefixes.
func HasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Mentions reports whether a value's undecoded bytes hold any of some phrases.
func (v Value) Mentions(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(v.Raw, []byte(phrase)) })
}

// Opening returns enough of a string's start to tell who wrote it.
func (v Value) Opening() string {
	const openingBytes = 120
	return strings.TrimSpace(v.Head(openingBytes))
}
