package feature

import (
	_ "embed"
	"iter"
	"math/bits"
	"strings"
	"sync"
)

// Concepts is a set of word families and shapes. A concept only groups words so that they share
// evidence: what it says about effort is learned.
type Concepts uint64

// The word families, in the order of concepts.txt, and then the shapes that the scanner finds.
const (
	Git Concepts = 1 << iota
	Run
	SmallEdit
	Status
	Thanks
	Docs
	Tests
	Edit
	Interface
	Explain
	Fix
	Build
	Plan
	Review
	Failure
	Investigate
	Refactor
	Performance
	Feedback
	Opinion
	Design
	Concurrency
	Security
	Migration
	Stubborn
	Depth
	Systems
	// Grave holds the terms from the families above that have no everyday meaning.
	Grave
	Breadth
	Small
	Trace
	Infrastructure
	Data
	Doubt
	Negation
	Question
	Condition
	Wish
	Also
	Assent
	Resume
	Choice
	Offer
	Pointer
	Filler
	Generic
	Persists

	Address
	Path
	Code
	Fence
	quoted
	bullet
	number

	conceptCount = iota
)

// tiers groups the kinds of work, so that a model can weigh the hardest kind that a request names.
var tiers = [...]Concepts{
	Git | Run | SmallEdit | Status | Thanks,
	Docs | Tests | Edit | Interface | Explain | Fix,
	Build | Plan | Review | Failure | Investigate | Refactor | Performance | Feedback | Opinion,
	Design | Concurrency | Security | Migration | Stubborn | Depth | Systems,
	Grave,
}

const tierCount = len(tiers) + 1

// Work is every concept that names a kind of work.
const Work = Grave<<1 - 1

// Has reports whether the sets share a concept.
func (c Concepts) Has(other Concepts) bool { return c&other != 0 }

func (c Concepts) indexes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := uint64(c); rest != 0 && yield(bits.TrailingZeros64(rest)); {
			rest &= rest - 1
		}
	}
}

// tier is 0 for no work, and else one more than the index of the hardest tier.
func (c Concepts) tier() int {
	for i := len(tiers); i > 0; i-- {
		if c.Has(tiers[i-1]) {
			return i
		}
	}
	return 0
}

//go:embed concepts.txt
var conceptLists string

const longestPhrase = 3

type wordLists struct {
	phrases map[uint64]Concepts
	// slips finds a listed word whose letters were swapped or doubled wrongly.
	slips map[uint64]Concepts
}

var lexicon = sync.OnceValue(func() wordLists {
	lists := wordLists{phrases: map[uint64]Concepts{}, slips: map[uint64]Concepts{}}
	var concept Concepts
	for entry := range strings.FieldsSeq(conceptLists) {
		if strings.HasSuffix(entry, ":") {
			concept = max(1, concept<<1)
			continue
		}
		var key uint64
		for part := range strings.SplitSeq(entry, "_") {
			key = join(key, hashOf(stem(part)))
		}
		lists.phrases[key] |= concept
		if len(entry) > 5 && !strings.Contains(entry, "_") {
			lists.slips[slipKey(entry)] |= concept
		}
	}
	return lists
})

// mark gives each word its concepts. The longest phrase wins, so "pull request" says nothing of requests.
func (l wordLists) mark(text Text) {
	for i := 0; i < len(text); {
		var key uint64
		var found Concepts
		length := 1
		for n, word := range text[i:].head(longestPhrase) {
			if n > 0 && word.opensSentence {
				break
			}
			key = join(key, word.stem)
			if concepts := l.phrases[key]; concepts != 0 {
				found, length = concepts, n+1
			}
		}
		if found == 0 && len(text[i].Text) > 4 {
			found = l.slips[slipKey(text[i].Text)]
		}
		text[i].Concepts |= found
		for j := i + 1; j < i+length; j++ {
			text[j].Concepts |= Filler
		}
		i += length
	}
}

// slipKey ignores doubled letters, and the order of all but the first.
func slipKey(word string) uint64 {
	key := uint64(word[0])
	for i := 1; i < len(word); i++ {
		if word[i] != word[i-1] {
			key += join(1, uint64(word[i])*uint64(word[i]))
		}
	}
	return key
}
