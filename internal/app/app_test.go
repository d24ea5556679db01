package app

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"effort/internal/classify"
	"effort/internal/classify/embedded"
	"effort/internal/classify/embedded/model"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

func writeConfig(t *testing.T, home, content string) {
	t.Helper()
	if err := os.WriteFile(config.PathsIn(home).Config, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, home, content string) *App {
	t.Helper()
	writeConfig(t, home, content)
	cfg, err := config.Load(config.Input{Paths: config.PathsIn(home)})
	if err != nil {
		t.Fatal(err)
	}
	a := Open(cfg, nil)
	t.Cleanup(func() { a.Close() })
	return a
}

func TestARecordKeepsARedactedExcerptOrNone(t *testing.T) {
	for content, want := range map[string]string{"": "set password=[redacted] and commit", "prompt_chars = 8": "set pas…", "prompt_chars = 0": ""} {
		st := step.Step{Conversation: "c", Kind: step.Prompt, Text: "set password=hunter2 and commit", Model: "claude-opus-5-5", ClientLevel: level.High}
		if got := open(t, t.TempDir(), content).Router.Decide(t.Context(), st).Record.WithPrompts().Prompt; got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func TestTheFallbackTakesTunedWeights(t *testing.T) {
	home := t.TempDir()
	tuned := embedded.New().Model().Adjusted(map[uint32]model.Scores{0: {1}})
	path := embedded.TunedPath(config.PathsIn(home).Data)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, tuned, 0o600)); err != nil {
		t.Fatal(err)
	}
	verdict, err := open(t, home, "classifier = 'systemone'").Settings().Fallback.Classify(t.Context(), classify.Input{Prompt: "fix the race"})
	if err != nil || verdict.Version != tuned.Version() {
		t.Errorf("got version %s and %v, want %s", verdict.Version, err, tuned.Version())
	}
}

func TestAFailedReloadLeavesTheSettingsInForce(t *testing.T) {
	home := t.TempDir()
	a := open(t, home, "")
	writeConfig(t, home, "mode = 'enforce'")
	if err := a.Reload(); err != nil {
		t.Fatal(err)
	}
	writeConfig(t, home, "mode = 'of'")
	if err := a.Reload(); err == nil || a.Router.Settings().Policy.Mode != policy.Enforce {
		t.Errorf("got %v in mode %s", err, a.Router.Settings().Policy.Mode)
	}
}
