// Package redact removes secrets from text that is about to be stored or sent.
// It works by pattern, so it lowers the risk and cannot rule it out.
package redact

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// Text returns the text with each secret replaced by Mark. Its time grows in line with the text.
func Text(text string) string {
	text = hideNearLogins(applyNearNames(applyAll(ownRules, applyAll(knownRules(), text))))
	return longRun().ReplaceAllStringFunc(text, func(run string) string {
		if looksRandom(run) {
			return Mark
		}
		return run
	})
}

// Excerpt returns at most n characters from the start of the text, redacted and on one line.
// It redacts before it cuts, because half a secret no longer looks like one. Its work does not grow with the text.
func Excerpt(text string, n int) string { return ExcerptLater(text, n)() }

// ExcerptLater puts the work of Excerpt off until it is called, and keeps only the start of the text meanwhile.
func ExcerptLater(text string, n int) func() string {
	if n <= 0 {
		return func() string { return "" }
	}
	const lookAhead = 1024
	text = strings.TrimSpace(text)
	window := n*utf8.UTFMax + lookAhead
	shortened := len(text) > window
	if shortened {
		// The word that the window ends in may be the start of a secret.
		text = strings.TrimRightFunc(text[:window], func(r rune) bool { return r <= unicode.MaxASCII && !unicode.IsSpace(r) })
	}
	start := strings.Clone(text)
	return sync.OnceValue(func() string { return oneLine(Text(strings.ToValidUTF8(start, "")), n, shortened) })
}

func oneLine(text string, n int, shortened bool) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	excerpt := []rune(strings.Join(words, " "))
	if shortened || len(excerpt) > n {
		excerpt = append(excerpt[:min(len(excerpt), n-1)], '…')
	}
	return string(excerpt)
}
