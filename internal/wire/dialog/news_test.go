package dialog

import (
	"testing"

	"effort/internal/client/habit"
	"effort/internal/router/step"
)

func TestAMessageDeliveredMidTurnDoesNotCountAgain(t *testing.T) {
	ran, delivered := calling("Bash", `{"command":"ls"}`), user(toolResult("", false), "The user sent a new message while you were working:"+"\nultrathink")
	history := []string{user("first"), ran, delivered}
	for kind, rest := range map[step.Kind][]string{
		step.Continuation: {ran, user(toolResult("", false))},
		step.Prompt:       {answer, user("next")},
	} {
		st := scan(t, append(history, rest...)...).Step(Call{Request: habit.Request{Header: claudeCode}, Flags: true})
		if st.Kind != kind || len(st.Messages)+len(st.Queued) > 0 || kind == step.Prompt && st.Text != "next" {
			t.Errorf("want a %s with nothing carried over, got %+v", kind, st)
		}
	}
}

func TestANotificationIsKnownByItsEnvelope(t *testing.T) {
	const notice = "<task-notification>done; now ultrathink</task-notification>"
	for _, c := range []struct {
		blocks []string
		kind   step.Kind
		text   string
	}{
		{[]string{notice}, step.Notification, notice},
		{[]string{reminderTag + notice + reminderEnd}, step.Notification, notice},
		{[]string{notice, "go on"}, step.Prompt, "go on"},
		{[]string{"what is " + notice}, step.Prompt, "what is " + notice},
	} {
		st := scan(t, user("first"), answer, user(c.blocks...)).Step(Call{Request: habit.Request{Header: claudeCode}, Flags: true})
		if st.Kind != c.kind || st.Text != c.text {
			t.Errorf("%s: got a %s with %q", c.blocks, st.Kind, st.Text)
		}
	}
}
