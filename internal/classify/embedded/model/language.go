package model

import (
	"cmp"
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"slices"
	"sort"
	"unicode"

	"effort/internal/classify/embedded/feature"
)

// Language holds log odds that a word is foreign or gibberish rather than a programmer's English:
// first for every triple of letters, and then for known words, sorted by their hash.
type Language []byte

// Letters is the size of the alphabet: a word's edge, a to z, and one sign for every other letter.
// Triples is the number of letter triples.
const (
	Letters = 28
	Triples = Letters * Letters * Letters
)

const (
	oddsUnit  = 1.0 / 256
	entrySize = 6

	// unknownOdds is the log odds of a word that neither side has seen, before its spelling counts.
	unknownOdds = 1.5
	// loanShare is how much of a foreign prompt is English anyway: "commit", "test", "bug".
	loanShare = 0.15
	// strayOdds caps one word's evidence, since English prompts hold names and slips too.
	strayOdds = 4
	// nameOdds is the cap for an unknown word that can be pronounced, and so may be a library's name.
	nameOdds = 2.5
	// gibberishOdds is the evidence from spelling at which a word can no longer be a name.
	gibberishOdds = 12
	// imperativeOdds counts against a prompt that opens with an English word of work.
	imperativeOdds = 2
	// foreignOdds is the evidence at which a prompt counts as unfamiliar.
	foreignOdds = 3
)

// WordKey is all that the tables keep of a word.
func WordKey(word string) uint32 { return uint32(feature.Hash(word) >> 16) }

// SlipKey is shared by a word and its commonest misspellings.
func SlipKey(word string) uint32 { return uint32(feature.SlipKey(word)) }

// EncodeLanguage builds the tables.
func EncodeLanguage(triples *[Triples]float64, words map[uint32]float64) Language {
	var l Language
	for _, odds := range triples {
		l = appendFixed(l, odds/oddsUnit)
	}
	for _, key := range slices.Sorted(maps.Keys(words)) {
		l = appendFixed(binary.LittleEndian.AppendUint32(l, key), words[key]/oddsUnit)
	}
	return l
}

// TriplesOf yields the index of each letter triple in a word, its edges included.
func TriplesOf(word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		triple := 0
		for _, r := range word {
			letter := Letters - 1
			if 'a' <= r && r <= 'z' {
				letter = int(r-'a') + 1
			}
			if triple = (triple*Letters + letter) % Triples; !yield(triple) {
				return
			}
		}
		yield(triple * Letters % Triples)
	}
}

// Unfamiliar reports whether a text's prose is something other than English.
// Its opening is also judged alone, so that a pasted English log does not hide a foreign question.
func (l Language) Unfamiliar(text feature.Text) bool {
	const enough = 60
	var odds float64
	if len(text) > 0 && text[0].Concepts.Has(feature.Work) {
		odds = -imperativeOdds
	}
	words := 0
	for _, word := range text {
		if words == enough {
			break
		}
		if letters := otherScript(word.Text); letters > 1 {
			// Some scripts put no spaces between words, so length counts.
			odds += 2 * strayOdds * max(1, float64(letters)/4)
			words++
		} else if word.Prose {
			odds += min(strayOdds, math.Log(loanShare+(1-loanShare)*math.Exp(l.odds(word))))
			words++
		}
		if words == 8 && odds > 3*foreignOdds {
			return true
		}
	}
	return odds > foreignOdds
}

func (l Language) odds(word feature.Word) float64 {
	if odds, known := l.find(WordKey(word.Text)); known {
		return odds
	}
	if _, slip := l.find(SlipKey(word.Text)); slip || word.Concepts.Has(feature.Work) {
		return 0 // a common word misspelt, or a listed one inflected
	}
	odds := unknownOdds
	for triple := range TriplesOf(word.Text) {
		odds += fixed(l[2*triple:]) * oddsUnit
	}
	if odds < gibberishOdds {
		return min(odds, nameOdds)
	}
	return odds
}

func (l Language) find(key uint32) (odds float64, known bool) {
	entries := l[2*Triples:]
	at, known := sort.Find(len(entries)/entrySize, func(i int) int {
		return cmp.Compare(key, binary.LittleEndian.Uint32(entries[i*entrySize:]))
	})
	if !known {
		return 0, false
	}
	return fixed(entries[at*entrySize+4:]) * oddsUnit, true
}

func otherScript(word string) (letters int) {
	for _, r := range word {
		if r > unicode.MaxLatin1 && unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) {
			letters++
		}
	}
	return letters
}
