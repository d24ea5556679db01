package audit

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"effort/internal/classify"
	"effort/internal/client/transcript"
)

// Sample says how much of the history the figures for routing come from.
type Sample struct {
	Conversations int `json:"conversations"`
	// Turns were judged, of AllTurns. Both count notifications and subagents' tasks too.
	Turns    int `json:"turns"`
	AllTurns int `json:"all_turns"`
}

// candidate is what the sample takes or leaves: a conversation, or those of its subagents that have a file of their own.
type candidate struct {
	id, conversation string
	turns            int
	cost             float64
	// judged is how many of its first turns are to be judged, and weight how many like them each stands for.
	judged int
	weight float64
}

// mostOfOne is how many of one candidate's turns a sample may hold, so that a long conversation cannot fill it.
func mostOfOne(budget int) int { return max(1, budget/4) }

// draw weighs candidates of at most the given number of turns, and reports whether that left any turn out.
// A budget of zero takes all. It is priority sampling (Duffield, Lund and Thorup, 2007), which favours those that hold
// much of the bill in few turns. A candidate's luck is a hash of its id, so the same logs give the same sample.
func draw(all []*candidate, budget int) bool {
	turns := 0
	for _, c := range all {
		c.judged, c.weight, turns = c.turns, 1, turns+c.turns
	}
	if budget == 0 || turns <= budget {
		return false
	}
	for _, c := range all {
		c.judged, c.weight = min(c.turns, mostOfOne(budget)), 0
	}
	// The constant keeps a chance for conversations that have no price.
	size := func(c *candidate) float64 { return (c.cost + 0.01) / math.Sqrt(float64(max(1, c.judged))) }
	priority := func(c *candidate) float64 { return size(c) * math.MaxUint64 / (float64(transcript.KeyOf(c.id)) + 1) }
	ranked := slices.SortedStableFunc(slices.Values(all), func(a, b *candidate) int { return cmp.Compare(priority(b), priority(a)) })

	taken, cutoff := 0, 0.0
	for ; taken < len(ranked); taken++ {
		if budget -= ranked[taken].judged; budget < 0 {
			cutoff = priority(ranked[taken])
			break
		}
	}
	for _, c := range ranked[:taken] {
		c.weight = max(1, cutoff/size(c)) * float64(max(1, c.turns)) / float64(max(1, c.judged))
	}
	return true
}

// Progress is how far an audit has got. It can be read while the audit runs.
type Progress struct {
	// BytesRead grows towards the sum of the files' sizes. Then Judged grows towards ToJudge, in turns.
	BytesRead, Judged, ToJudge atomic.Int64
}

// judgeOnce asks its classifier about each input once, however many routers and files bring it up.
type judgeOnce struct {
	classifier classify.Classifier
	answers    sync.Map
}

type answer struct {
	once    sync.Once
	verdict classify.Verdict
	err     error
}

func (j *judgeOnce) Classify(ctx context.Context, in classify.Input) (classify.Verdict, error) {
	if ctx.Err() != nil {
		return classify.Verdict{}, ctx.Err()
	}
	stored, _ := j.answers.LoadOrStore(transcript.KeyOf(in.Prompt, in.PreviousPrompt, in.PreviousAnswer), new(answer))
	a := stored.(*answer)
	a.once.Do(func() { a.verdict, a.err = j.classifier.Classify(ctx, in) })
	return a.verdict, a.err
}
