package stepmodel

import (
	"math"
	"slices"
	"strings"

	"effort/internal/classify"
	"effort/internal/classify/embedded/feature"
	"effort/internal/router/step"
)

// absent sorts below every real value, so a tree can tell it from zero.
const absent = -1

// latestReplies is how many of the recent replies count as the present.
const latestReplies = 24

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
	v.addHabit(view.Recent)
	view.Recent = view.Recent[max(0, len(view.Recent)-latestReplies):]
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

// addHabit describes how much the loop thinks in the long run, which differs by model and level.
func (v *vector) addHabit(replies []step.Usage) {
	if len(replies) == 0 {
		v.add(absent, absent, absent, absent, absent)
		return
	}
	sorted, heavy := make([]int, len(replies)), 0
	var total step.Usage
	for i, usage := range replies {
		sorted[i], heavy, total = usage.Reasoning, heavy+count(usage.Reasoning >= HeavyTokens), total.Add(usage)
	}
	slices.Sort(sorted)
	percentile := func(p int) int { return sorted[p*len(sorted)/100] }
	// A few replies say little, so the share starts out as one in five.
	v.add(percentile(50), percentile(75), percentile(90), 1000*(heavy+1)/(len(replies)+5), 100*total.Reasoning/max(1, total.Output))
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
