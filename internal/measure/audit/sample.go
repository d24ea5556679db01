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

// conversation is what decides whether one is judged.
type conversation struct {
	id    string
	turns int
	cost  float64
	// weight is how many conversations like it this one stands for. It is zero outside the sample.
	weight float64
}

// draw weighs conversations of about the given number of turns, or all of them if that is zero or they have no more.
// It is priority sampling (Duffield, Lund and Thorup, 2007), which favours those that hold much of the bill in few
// turns. A conversation's luck is a hash of its id, so the same logs give the same sample.
func draw(all []*conversation, budget int) {
	// The constant keeps a chance for conversations that have no price.
	size := func(c *conversation) float64 { return (c.cost + 0.01) / math.Sqrt(float64(max(1, c.turns))) }
	priority := func(c *conversation) float64 { return size(c) * math.MaxUint64 / (float64(transcript.KeyOf(c.id)) + 1) }
	ranked := slices.SortedStableFunc(slices.Values(all), func(a, b *conversation) int { return cmp.Compare(priority(b), priority(a)) })

	taken, turns := 0, 0
	for ; taken < len(ranked) && (budget == 0 || turns < budget || ranked[taken].turns == 0); taken++ {
		turns += ranked[taken].turns
	}
	cutoff := 0.0
	if taken < len(ranked) {
		cutoff = priority(ranked[taken])
	}
	for _, c := range ranked[:taken] {
		c.weight = max(1, cutoff/size(c))
	}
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
