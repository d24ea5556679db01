// Package feature turns a prompt and the exchange before it into a sparse vector.
// Any change here, or to concepts.txt, needs the weights to be trained again.
package feature

import (
	"math"
	"math/bits"
)

// Feature is one non-zero entry of a vector. An index appears at most once.
type Feature struct {
	Index uint32
	Value float32
}

// The index space. Named features come first and never collide; each hashed group has a range of its own.
const (
	WordsStart   = 1024
	LettersStart = WordsStart + 1<<16
	ContextStart = LettersStart + 1<<15
	PiecesStart  = ContextStart + 1<<15
	// What the encoder makes of the turn comes last: its logit for each level, the probability of each kind of work,
	// and at the very end the two features that calibrate: one for a prompt that is not in English, and a constant.
	EncoderStart = PiecesStart + 1<<15
	Size         = EncoderStart + 32
)

// A view is one way to count concepts. Each view has a block of named features, one for each concept.
const (
	viewCount    = iota // how often the request names it
	viewDensity         // the same, for the request's length
	viewLead            // the request's first word of substance
	viewClause          // the first such word of any clause
	viewOpening         // among the request's first words
	viewApproved        // in what a bare approval approves
	viewOffer           // in the offer, when the prompt agrees and adds to it
	viewAnswer          // in the previous answer, for a short prompt
	viewEarlier         // in the previous prompt, for a short prompt
	views

	shapesStart = views * conceptCount
)

type builder struct {
	named    [WordsStart]float32
	next     int
	seen     [Size]bool
	features []Feature
}

// Features returns the turn's vector. The pieces are the prompt's, in the encoder's vocabulary.
func (t *Turn) Features(pieces []int32) []Feature {
	b := builder{next: shapesStart}
	// The shorter the prompt, the more the exchange before it has to say.
	brevity := float32(1 / (1 + float64(len(t.Prompt))/12))
	b.concepts(t, brevity)
	b.shapes(t, brevity)
	b.hardness(t, brevity)
	// Pieces measure length in the scripts that have no spaces too.
	b.value(float32(math.Log1p(float64(len(pieces)))) / 2)
	b.oneOf(8, bits.Len(uint(len(pieces))), 0.7)
	for index, value := range &b.named {
		if value != 0 {
			b.features = append(b.features, Feature{uint32(index), value})
		}
	}
	b.words(t.Request)
	b.letters(t.Request.head(80))
	b.context(t, brevity)
	b.pieces(pieces)
	return b.features
}

func (b *builder) set(view int, concepts Concepts, value float32) {
	for i := range concepts.indexes() {
		b.named[view*conceptCount+i] = value
	}
}

func (b *builder) concepts(t *Turn, brevity float32) {
	var counts [conceptCount]float64
	for _, word := range t.Request {
		for i := range word.Concepts.indexes() {
			counts[i]++
		}
	}
	for i := range t.Request.Concepts().indexes() {
		b.named[viewCount*conceptCount+i] = float32(math.Log1p(min(counts[i], 6)))
		b.named[viewDensity*conceptCount+i] = float32(min(1, 2*math.Sqrt(counts[i]/float64(len(t.Request)+3))))
	}
	first, all := leads(t.Request.head(80))
	b.set(viewLead, first, 1)
	b.set(viewClause, all, 0.7)
	b.set(viewOpening, t.Request.head(12).Concepts(), 0.5)
	switch t.Stance {
	case Defers:
		b.set(viewApproved, t.Request.Concepts(), 0.5)
	case Extends:
		b.set(viewOffer, t.offer.Concepts(), 0.5)
	case Standalone:
	}
	b.set(viewAnswer, t.PreviousAnswer.Concepts(), 0.6*brevity)
	b.set(viewEarlier, t.PreviousPrompt.Concepts(), 0.6*brevity)
}

// Leads returns the concepts of the words that open the text's clauses, which are mostly its verbs.
func (t Text) Leads() Concepts {
	_, all := leads(t)
	return all
}

// leads returns the concepts of the first word of substance in the text, and in all of its clauses.
func leads(text Text) (first, all Concepts) {
	waiting, found := true, false
	for _, word := range text {
		waiting = waiting || word.opensClause
		if !waiting || word.Concepts.Has(Filler|Assent|Also) && !word.Concepts.Has(Work|Question) {
			continue
		}
		if !found {
			first, found = word.Concepts, true
		}
		all |= word.Concepts
		waiting = false
	}
	return first, all
}

// value gives the next named feature a value.
func (b *builder) value(v float32) {
	b.oneOf(1, 0, v)
}

// oneOf takes the next n named features and gives one of them a value.
func (b *builder) oneOf(n, chosen int, v float32) {
	index := b.next + min(chosen, n-1)
	b.named[index] = v
	b.next += n
}

func (b *builder) shapes(t *Turn, brevity float32) {
	length := bits.Len(uint(len(t.Prompt)))
	var questions, sentences, substance, chores int
	for _, word := range t.Prompt {
		questions += count(word.endsQuestion)
		sentences += count(word.opensSentence)
	}
	for _, word := range t.Request {
		if word.Concepts.Has(tiers[0]) || !word.Concepts.Has(Filler|Pointer|Assent|number) {
			substance++
			chores += count(word.Concepts.Has(tiers[0]))
		}
	}
	own := float32(count(t.Stance != Defers))

	b.value(1)
	b.value(own * float32(math.Log1p(float64(len(t.Prompt)))) / 2)
	b.value(float32(math.Log1p(float64(substance))) / 2)
	b.value(2 * float32(chores) / float32(substance+1))
	b.value(float32(math.Log1p(float64(sentences))) / 2)
	b.value(float32(count(len(t.PreviousAnswer) == 0)))
	b.value(brevity * float32(count(len(t.PreviousAnswer) == 0)))
	b.value(brevity * float32(math.Log1p(float64(len(t.PreviousAnswer)))) / 3)
	b.value(brevity * float32(math.Log1p(float64(len(t.PreviousPrompt)))) / 3)
	b.value(float32(count(t.Stance == Defers && len(t.offer) == 0)))
	b.oneOf(11, length, own*0.7)
	b.oneOf(3, questions, 0.7)
	b.oneOf(3, int(t.Stance), 0.7)
	b.oneOf(tierCount*3, int(t.Stance)*tierCount+t.offer.Concepts().tier(), brevity)
	for _, tier := range tiers {
		b.value(2 * brevity * t.PreviousAnswer.density(tier))
		b.value(2 * brevity * t.PreviousPrompt.density(tier))
		b.value(float32(count(t.Stance == Extends)) * t.offer.density(tier))
	}
}

// hardness describes the request by tier. Crossing the hardest tier with other traits lets a linear model
// learn that "fix the deadlock" is not halfway between a fix and a deadlock.
func (b *builder) hardness(t *Turn, brevity float32) {
	all := t.Request.Concepts()
	first, clauses := leads(t.Request.head(80))
	for _, tier := range tiers {
		b.value(logCount(all & tier))
		b.value(logCount(clauses & tier))
		b.value(float32(count(first.Has(tier))))
		b.value(t.Request.density(tier))
	}
	hardest := all.tier()
	b.oneOf(tierCount, hardest, 1)
	b.oneOf(tierCount, hardest, 3*brevity)
	b.oneOf(tierCount*tierCount, first.tier()*tierCount+hardest, 0.7)
	b.oneOf(tierCount*4, min(bits.Len(uint(len(t.Request)))/2, 3)*tierCount+hardest, 0.7)
	b.oneOf(tierCount*2, count(t.Prompt.asks())*tierCount+hardest, 0.5)
	b.oneOf(tierCount*tierCount, t.PreviousPrompt.Concepts().tier()*tierCount+hardest, 0.7*brevity)
	b.oneOf(tierCount, clauses.tier(), 0.7)
	b.oneOf(tierCount, clauses.tier(), 2*brevity)
}

func logCount(c Concepts) float32 { return float32(math.Log1p(float64(bits.OnesCount64(uint64(c))))) }

// density grows with the share of the text's words that have one of the concepts.
func (t Text) density(concepts Concepts) float32 {
	found := 0
	for i := range t {
		found += count(t[i].Concepts.Has(concepts))
	}
	return float32(3 * math.Sqrt(float64(found)/float64(len(t)+5)))
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
