package systemone

import (
	"context"
	"slices"
	"time"

	"effort/internal/classify"
	"effort/internal/router/step"
	"effort/internal/support/redact"
)

const (
	seatPromptChars = 12_000
	callInputChars  = 1000
	maxCalls        = 6
	withheld        = "[withheld: a credential file]"
)

// stepState is all that a service is told at a checkpoint. Every text in it is redacted and cut.
type stepState struct {
	Prompt      string     `json:"prompt"`
	Input       []string   `json:"new_input,omitempty"`
	Replies     []string   `json:"replies,omitempty"`
	Calls       []toolCall `json:"tool_calls,omitempty"`
	NewFailures int        `json:"new_failures"`
	Window      int        `json:"context_window"`
}

type toolCall struct {
	Name   string      `json:"name"`
	Input  string      `json:"input,omitempty"`
	Result step.Result `json:"result"`
	Output string      `json:"output,omitempty"`
}

// Checkpoint implements classify.Checkpointer. The caller bounds the wait.
func (c *Classifier) Checkpoint(ctx context.Context, view classify.View) (classify.Reading, error) {
	started, state, levelQuestion := time.Now(), c.stepState(view), generationQuestion(view.Offered)
	reply, err := c.Client.Ask(ctx, Request{state, []Question{levelQuestion, leaseQuestion}})
	if err != nil {
		return classify.Reading{}, err
	}
	levels, answered := reply.Choice(levelQuestion)
	if !answered {
		return classify.Reading{}, c.Client.badAnswer(unusableProbabilities)
	}
	reading := classify.Reading{
		Classifier: Name, Version: checkpointVersion(),
		Level: view.Offered[levels.Likeliest()], LevelConfidence: levels.Confidence(), Lease: 1,
		Call: classify.Call{Model: reply.Model, LatencyMS: millisecondsSince(started), InputTokens: reply.InputTokens, Cost: reply.Cost},
	}
	if leases, answered := reply.Choice(leaseQuestion); answered {
		reading.Lease, reading.LeaseConfidence = classify.Leases[leases.Likeliest()], leases.Confidence()
	}
	if reading.Level < view.Turn && slices.ContainsFunc(state.Calls, func(call toolCall) bool { return steers(call.Output) }) {
		reading.LevelConfidence, reading.Call.Doubt = 0, steeringFailure()
	}
	return reading, nil
}

func (c *Classifier) stepState(view classify.View) stepState {
	state := stepState{Prompt: redact.Ends(view.Prompt, seatPromptChars), NewFailures: view.NewFailures, Window: view.Window}
	for _, text := range view.Input[max(0, len(view.Input)-maxCalls):] {
		state.Input = append(state.Input, redact.Ends(text, promptChars))
	}
	for _, text := range view.Replies {
		state.Replies = append(state.Replies, redact.Ends(text, step.MaxOutput))
	}
	for _, tool := range view.Calls[max(0, len(view.Calls)-maxCalls):] {
		call := toolCall{Name: redact.Ends(tool.Name, pathChars), Result: tool.Result, Input: withheld, Output: withheld}
		// The input goes too, since that of a write holds the file's content.
		if !IsCredentialFile(tool.Source) && !namesCredentialFile(tool.Input) {
			call.Input, call.Output = redact.Ends(tool.Input, callInputChars), redact.Ends(withoutCredentialLines(tool.Output), step.MaxOutput)
		}
		state.Calls = append(state.Calls, call)
	}
	for limit := seatPromptChars; size(state) > c.budget; {
		state, limit = state.smaller(limit)
	}
	return state
}

// smaller drops the oldest entry. With only the newest call and input left, it cuts every text below the limit.
func (s stepState) smaller(limit int) (stepState, int) {
	switch {
	case len(s.Replies) > 0 && len(s.Replies) >= len(s.Calls):
		s.Replies = s.Replies[1:]
	case len(s.Calls) > 1:
		s.Calls = s.Calls[1:]
	case len(s.Input) > 1:
		s.Input = s.Input[1:]
	default:
		limit = int(float64(limit) * shrinkStep)
		s.Prompt = redact.Cut(s.Prompt, limit)
		for i := range s.Input {
			s.Input[i] = redact.Cut(s.Input[i], limit)
		}
		for i, call := range s.Calls {
			s.Calls[i] = toolCall{redact.Cut(call.Name, limit), redact.Cut(call.Input, limit), call.Result, redact.Cut(call.Output, limit)}
		}
	}
	return s, limit
}
