package eval

import (
	"context"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"effort/internal/classify"
	"effort/internal/client/transcript"
	"effort/internal/router/step"
	"effort/internal/store"
	"effort/internal/support/redact"
)

// What a case keeps, in characters: as much as any classifier reads.
const (
	promptChars   = 4000
	previousChars = 2000
	olderChars    = 500
	olderKept     = 2
)

// Sampling says which turns to add to a set.
type Sampling struct {
	Files   []transcript.File
	Formats []transcript.Format
	Count   int
	// Admits filters the turns by their first request.
	Admits func(transcript.Request) bool
	// Corrections are labels from "effort wrong". Their turns are always taken, beyond Count, for their full text.
	Corrections []store.Label
}

// Sample returns the set with more typed turns. They are drawn by a hash of their ids, so the draw is even,
// repeatable and blind to what the turns say.
func (s Set) Sample(ctx context.Context, sampling Sampling) (Set, transcript.Summary, error) {
	have := map[string]bool{}
	for _, c := range s {
		have[c.ID] = true
	}
	var drawn, corrected Set
	keepFirst := func() {
		slices.SortFunc(drawn, func(a, b *Case) int { return strings.Compare(rank(a), rank(b)) })
		drawn = drawn[:min(len(drawn), sampling.Count)]
	}
	start := func() func(transcript.Request) *Case { return (&history{admits: sampling.Admits}).next }
	summary, err := transcript.Scan(ctx, sampling.Files, transcript.Options{Formats: sampling.Formats, EvidenceOnly: true}, start, func(c *Case) {
		switch {
		case c == nil || have[c.ID]:
		case slices.ContainsFunc(sampling.Corrections, c.isOf):
			corrected = append(corrected, c)
		default:
			if drawn = append(drawn, c); len(drawn) > 2*sampling.Count {
				keepFirst()
			}
		}
	})
	keepFirst()
	added := slices.Concat(corrected, drawn)
	for _, c := range added {
		c.redact()
	}
	return slices.Concat(s, added), summary, err
}

func rank(c *Case) string {
	hash := xxh3.HashString128(c.ID).Bytes()
	return string(hash[:])
}

// history keeps one transcript's history, for the classifiers that read more than the previous exchange.
type history struct {
	admits    func(transcript.Request) bool
	exchanges []classify.Exchange
	turn      classify.TurnSummary
}

// next returns a case for a request that starts a typed turn, and nil for any other.
func (h *history) next(request transcript.Request) *Case {
	st := request.Step
	if st.Loop != step.Main {
		return nil
	}
	if st.Kind != step.Prompt {
		h.turn.Requests++
		for _, tool := range st.Tools {
			if tool.Result == step.Failed {
				h.turn.FailedTools++
			}
		}
		return nil
	}
	c := &Case{
		ID: st.ID, Conversation: st.Conversation, Time: request.Time,
		Input: classify.Input{Prompt: st.Text, PreviousPrompt: st.PreviousPrompt, PreviousAnswer: st.PreviousAnswer},
		Older: slices.Clone(h.exchanges), Requests: h.turn.Requests, FailedTools: h.turn.FailedTools, Interrupted: st.Interrupted,
	}
	h.turn = classify.TurnSummary{Requests: 1}
	if st.PreviousPrompt != "" {
		h.exchanges = append(h.exchanges[max(0, len(h.exchanges)-olderKept+1):], classify.Exchange{Prompt: st.PreviousPrompt, Answer: st.PreviousAnswer})
	}
	if strings.TrimSpace(st.Text) == "" || !h.admits(request) {
		return nil
	}
	return c
}

func (c *Case) redact() {
	c.Prompt = redact.Ends(c.Prompt, promptChars)
	c.PreviousPrompt, c.PreviousAnswer = redact.Ends(c.PreviousPrompt, previousChars), redact.Ends(c.PreviousAnswer, previousChars)
	for i, exchange := range c.Older {
		c.Older[i] = classify.Exchange{Prompt: redact.Ends(exchange.Prompt, olderChars), Answer: redact.Ends(exchange.Answer, olderChars)}
	}
}
