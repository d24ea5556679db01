package feature

import (
	"slices"

	"effort/internal/classify"
)

// Stance is how a prompt relates to the exchange before it.
type Stance int

// A prompt stands alone, agrees and adds something, or does nothing but agree or say to go on.
const (
	Standalone Stance = iota
	Extends
	Defers
)

// Turn is a prompt and the exchange before it, read into words.
type Turn struct {
	Prompt, PreviousPrompt, PreviousAnswer Text
	Stance                                 Stance
	// Request is the text that says what is to be done: the prompt, or what it approves.
	Request Text

	// offer is what the previous answer proposed to do next, if it named any work.
	offer Text
}

// Read parses an input. Its time is bounded, whatever the input's size.
func Read(in classify.Input) *Turn {
	t := &Turn{
		Prompt:         parse(in.Prompt, promptLimit),
		PreviousPrompt: parse(in.PreviousPrompt, exchangeLimit),
		PreviousAnswer: parse(in.PreviousAnswer, exchangeLimit),
	}
	t.Stance = stanceOf(t.Prompt)
	t.offer = offerIn(t.PreviousAnswer)
	switch {
	case t.acceptsOffer():
		t.Request = slices.Concat(t.offer, t.Prompt)
	case t.Stance != Defers:
		t.Request = t.Prompt
	case len(t.offer) > 0:
		t.Request = t.offer
	default:
		t.Request = slices.Concat(t.PreviousPrompt.head(30), t.PreviousAnswer.tail(40))
	}
	return t
}

// acceptsOffer reports whether the prompt takes up the offer with a rider, as in "yes, but keep the API".
// "OK, now commit" moves on instead, and a prompt that repeats the offered work has said which part it wants.
func (t *Turn) acceptsOffer() bool {
	if t.Stance != Extends || len(t.offer) == 0 || t.Echoes() {
		return false
	}
	return slices.Contains([]string{"yes", "yeah", "yep", "yup", "sure", "go", "proceed"}, t.Prompt[0].Text)
}

// Approves reports whether the prompt's request is, or includes, what came before it.
func (t *Turn) Approves() bool { return t.Stance == Defers || t.acceptsOffer() }

// HasOffer reports whether the previous answer proposed some work.
func (t *Turn) HasOffer() bool { return len(t.offer) > 0 }

func stanceOf(prompt Text) Stance {
	const agreeing = Assent | Resume | Choice | number
	const empty = agreeing | Filler | Pointer | Generic | Small
	all := prompt.Concepts()
	if !all.Has(agreeing) {
		return Standalone
	}
	substance := 0
	for _, word := range prompt {
		if !word.Concepts.Has(empty) {
			substance++
		}
	}
	switch {
	case substance == 0 && (!prompt.asks() || len(prompt) == 1):
		return Defers
	case prompt.head(3).Concepts().Has(Assent|Resume) && len(prompt) <= 20:
		return Extends
	}
	return Standalone
}

// offerIn finds the last proposal near the end of an answer, from its opening words ("shall I") on.
func offerIn(answer Text) Text {
	sentences := answer.tail(80).sentences()
	for _, sentence := range slices.Backward(sentences[max(0, len(sentences)-3):]) {
		start := slices.IndexFunc(sentence, func(w Word) bool { return w.Concepts.Has(Offer) })
		if start < 0 && !sentence[len(sentence)-1].endsQuestion {
			continue
		}
		offer := sentence[max(0, start):]
		if start >= 0 && len(offer) > 1 {
			offer = offer[1:]
		}
		if offer.Concepts().Has(Work) {
			return offer
		}
	}
	return nil
}

// Echoes reports whether the prompt names work that the previous answer offered.
func (t *Turn) Echoes() bool {
	return t.Prompt.Concepts().Has(t.offer.Concepts() & Work)
}
