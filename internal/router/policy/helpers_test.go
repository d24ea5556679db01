package policy

import (
	"testing"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

const (
	low    = level.Low
	medium = level.Medium
	high   = level.High
	xhigh  = level.XHigh
)

// chat feeds steps to the policy, and delivers whatever it wants.
type chat struct {
	t        *testing.T
	state    State
	base     Facts
	enforced Choice
}

func newChat(t *testing.T, usual level.Level, goal Goal) *chat {
	return &chat{t: t, base: Facts{
		Step:     step.Step{Model: "m", ClientLevel: usual, SavedLevel: usual},
		Settings: Settings{Mode: Enforce, Goal: goal, Steps: Raise},
	}}
}

type option func(*Facts)

func (c *chat) send(kind step.Kind, options ...option) Choice {
	facts := c.base
	facts.Step.Kind = kind
	for _, apply := range options {
		apply(&facts)
	}
	c.state = Advance(c.state, facts)
	var acting Choice
	acting, c.enforced = Choose(c.state, facts)
	c.state = c.state.Delivered(acting, acting.Level)
	return acting
}

func (c *chat) prompt(pick level.Level, options ...option) Choice {
	return c.send(step.Prompt, append([]option{text("a prompt"), picks(pick)}, options...)...)
}

func (c *chat) tools(results ...step.Tool) Choice {
	return c.send(step.Continuation, func(f *Facts) { f.Step.Tools = results })
}

func (c *chat) expect(got Choice, want level.Level, note Note) {
	c.t.Helper()
	if got.Level != want || got.Note != note {
		c.t.Errorf("got %v (%q: %s), want %v (%q)", got.Level, got.Note, got.Reason, want, note)
	}
}

func verdictFor(pick level.Level) classify.Verdict {
	return classify.Verdict{Threshold: 0.6, Sufficient: 1, Effort: map[level.Level]classify.Probabilities{
		low: {Low: 1}, medium: {Medium: 1}, high: {High: 1}, xhigh: {XHigh: 1},
	}[pick]}
}

func picks(pick level.Level) option {
	return func(f *Facts) { f.Answers.Prompt = new(verdictFor(pick)) }
}

func text(typed string) option      { return func(f *Facts) { f.Step.Text = typed } }
func clientAt(l level.Level) option { return func(f *Facts) { f.Step.ClientLevel = l } }
func continuing(f *Facts)           { f.Answers.Prompt.Continues = 0.8 }
func lackingContext(f *Facts)       { f.Answers.Prompt.Sufficient = 0.79 }
func unanswered(f *Facts)           { f.Answers = Answers{Failure: "timeout"} }
func quotaNear(f *Facts)            { f.QuotaNear = true }
func failed(command string) step.Tool {
	return step.Tool{Name: "sh", Input: command, Result: step.Failed}
}
func passed(command string) step.Tool { return step.Tool{Name: "sh", Input: command, Result: step.OK} }

func message(typed string, pick level.Level) option {
	return func(f *Facts) {
		f.Step.Messages, f.Answers.Messages = []string{typed}, []classify.Verdict{verdictFor(pick)}
	}
}
