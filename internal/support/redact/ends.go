package redact

import "unicode/utf8"

const gap = " […] "

// Ends returns text with its secrets removed, cut to at most limit characters from its start and its end.
func Ends(text string, limit int) string {
	// The first cut bounds the work. It is so much wider than the second that a secret which it splits is dropped.
	const margin = 8000
	return Cut(Text(Cut(text, 2*limit+margin)), limit)
}

// Cut returns at most limit characters of text: 70% from its start and the rest from its end.
func Cut(text string, limit int) string {
	head := 0
	for range limit {
		_, size := utf8.DecodeRuneInString(text[head:])
		if head += size; head == len(text) {
			return text
		}
	}
	kept := limit - utf8.RuneCountInString(gap)
	if kept <= 0 {
		return text[:head]
	}
	head, tail := 0, len(text)
	for i := range kept {
		if i*10 < kept*7 {
			_, size := utf8.DecodeRuneInString(text[head:])
			head += size
		} else {
			_, size := utf8.DecodeLastRuneInString(text[:tail])
			tail -= size
		}
	}
	return text[:head] + gap + text[tail:]
}
