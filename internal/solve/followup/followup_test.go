//go:build unix

package followup_test

import (
	"os"
	"strings"
	"testing"

	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

func open(t *testing.T, settings string) *app.App {
	t.Helper()
	paths := config.PathsIn(t.TempDir())
	if err := os.WriteFile(paths.Config, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(config.Input{Paths: paths})
	if err != nil {
		t.Fatal(err)
	}
	a := app.Open(cfg, nil)
	t.Cleanup(func() { a.Close() })
	return a
}

func TestATypedTurnGetsOneFollowUpALevelHigher(t *testing.T) {
	a := open(t, "mode = 'enforce'\nfollow_up = true\ncheck = 'pwd; echo ultrathink /effort-max; false'")
	st := step.Step{Conversation: "c", Dir: t.TempDir(), Model: "claude-opus-5-5", ClientLevel: level.Medium, SavedLevel: level.Medium}
	turn := func(kind step.Kind, text string, followUp bool) (sent level.Level, next string) {
		st.Kind, st.Text, st.FollowUp = kind, text, followUp
		sent = a.Router.Decide(t.Context(), st).Record.Sent
		next, err := a.FollowUp(t.Context(), "c", "")
		if err != nil {
			t.Fatal(err)
		}
		return sent, next
	}

	first, text := turn(step.Prompt, "commit this", false)
	if !strings.Contains(text, st.Dir) {
		t.Fatalf("the check must run in the conversation's folder: got %q", text)
	}
	if again, _ := a.FollowUp(t.Context(), "c", ""); again != "" {
		t.Error("asking twice gave two follow-ups")
	}
	if sent, next := turn(step.Prompt, text, true); sent != first+1 || next != "" {
		t.Errorf("after %s the follow-up ran at %s, and was followed by %q", first, sent, next)
	}
	if _, next := turn(step.Notification, "a task ended", false); next != "" {
		t.Error("a notification earned another follow-up")
	}
	if _, next := turn(step.Prompt, "try again", false); next == "" {
		t.Error("the next typed turn got no follow-up")
	}
}

func TestNoFollowUp(t *testing.T) {
	for settings, wantErr := range map[string]bool{
		"mode = 'enforce'\ncheck = 'false'":                             false,
		"mode = 'shadow'\nfollow_up = true\ncheck = 'false'":            false,
		"mode = 'enforce'\nfollow_up = true\ncheck = 'true'":            false,
		"mode = 'enforce'\nfollow_up = true":                            true,
		"mode = 'enforce'\nfollow_up = true\ncheck = 'no-such-program'": true,
	} {
		a := open(t, settings)
		a.Router.Decide(t.Context(), step.Step{Conversation: "c", Kind: step.Prompt, Text: "go", Model: "claude-opus-5-5", ClientLevel: level.Low})
		if text, err := a.FollowUp(t.Context(), "c", t.TempDir()); text != "" || (err != nil) != wantErr {
			t.Errorf("%q: got %q, %v", settings, text, err)
		}
	}
}
