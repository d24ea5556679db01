package stepmodel

import (
	"math"
	"slices"
	"strings"

	"effort/internal/classify"
	"effort/internal/classify/embedded/feature"
	"effort/internal/step"
)

// absent sorts below every real value, so a tree can tell it from zero.
const absent = -1

type vector []float32

func (v *vector) add(values ...int) {
	for _, value := range values {
		*v = append(*v, float32(value))
	}
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

// Features returns the numbers that the forest reads. Any change here needs the forest to be trained again.
func Features(view classify.View) []float32 {
	var v vector
	v.add(count(view.Kind == step.Prompt), count(view.Kind == step.Notification), len(view.Input), view.Generation, view.Window)
	v.addPrompt(view.Prompt)
	v.addCalls(view)
	v.addReplies(view.Replies)
	v.addUsage(view)
	return v
}

var promptConcepts = []feature.Concepts{
	feature.Git | feature.Run | feature.Status | feature.SmallEdit,
	feature.Review | feature.Feedback,
	feature.Failure | feature.Investigate | feature.Stubborn,
	feature.Design | feature.Plan | feature.Opinion,
	feature.Question | feature.Explain,
	feature.Build | feature.Refactor | feature.Fix,
}

func (v *vector) addPrompt(prompt string) {
	concepts := feature.Read(classify.Input{Prompt: prompt}).Prompt.Concepts()
	v.add(len(prompt))
	for _, wanted := range promptConcepts {
		v.add(count(concepts.Has(wanted)))
	}
}

func (v *vector) addCalls(view classify.View) {
	var fresh, before, earlier [len(activities)]int
	var signs [len(outputSigns)]int
	var input, output, lines, earlierOutput, failures, unclear int
	firstNew := len(view.Calls) - view.NewCalls
	for i, call := range view.Calls {
		failures += count(call.Result == step.Failed || call.Result == step.Excused)
		switch {
		case i >= firstNew:
			countActivities(call, &fresh)
			countSigns(call.Output, outputSigns[:], signs[:])
			input, output, lines = input+len(call.Input), output+len(call.Output), lines+strings.Count(call.Output, "\n")
			unclear += count(call.Result == step.Unclear)
		case i == firstNew-1:
			countActivities(call, &before)
			fallthrough
		default:
			countActivities(call, &earlier)
			earlierOutput += len(call.Output)
		}
	}
	v.add(slices.Concat(fresh[:], before[:], earlier[:], signs[:])...)
	v.add(view.NewCalls, view.NewFailures, failures, unclear, input, output, lines, earlierOutput)
}

func (v *vector) addReplies(replies []string) {
	var last string
	if len(replies) > 0 {
		last = replies[len(replies)-1]
	}
	var signs [len(replySigns)]int
	countSigns(last, replySigns[:], signs[:])
	v.add(len(replies), len(last))
	v.add(signs[:]...)
}

func (v *vector) addUsage(view classify.View) {
	// back returns the usage of the nth last reply.
	back := func(n int) step.Usage {
		if n > len(view.Recent) {
			return step.Usage{Input: absent, Output: absent, Reasoning: absent}
		}
		return view.Recent[len(view.Recent)-n]
	}
	var total step.Usage
	var most, mostOutput, thinking, long int
	var typical, lately float64
	for _, usage := range view.Recent {
		total = total.Add(usage)
		most, mostOutput = max(most, usage.Reasoning), max(mostOutput, usage.Output)
		thinking += count(usage.Reasoning > 0)
		long += count(usage.Reasoning >= HeavyTokens/2)
		size := math.Log1p(float64(usage.Reasoning))
		typical, lately = typical+size, 0.7*lately+0.3*size
	}
	replies := max(1, len(view.Recent))
	v.add(back(1).Reasoning, back(2).Reasoning, back(3).Reasoning, total.Reasoning/replies, most, 100*thinking/replies, 100*long/replies)
	*v = append(*v, float32(typical)/float32(replies), float32(lately))
	v.add(back(1).Output, back(2).Output, back(3).Output, total.Output/replies, mostOutput, len(view.Recent))
	v.add(back(1).Prompt(), back(1).Prompt()-back(2).Prompt()-back(2).Output)

	// Where a client reports no reasoning, output beyond what the calls show is the best sign of it.
	const bytesPerToken = 3
	shown := 0
	for _, call := range view.Calls[len(view.Calls)-view.NewCalls:] {
		shown += len(call.Input) / bytesPerToken
	}
	v.add(back(1).Output-shown, back(1).Output-back(1).Reasoning)
}
