package app

import (
	"os"
	"path/filepath"
	"testing"

	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/testkit/scratch"
)

func TestEachStepFollowsTheProjectOfItsFolder(t *testing.T) {
	scratch.Project(t, map[string]string{"project/.effort.toml": "goal = 'save'", "project/src/a": "", "other/a": ""})
	home := os.Getenv("HOME")
	cfg, err := config.Load(config.Input{Paths: config.PathsIn(home)})
	if err != nil {
		t.Fatal(err)
	}
	a := Open(cfg, nil)
	defer a.Close()
	expect := func(conversation, dir string, want policy.Goal) {
		t.Helper()
		st := step.Step{Conversation: conversation, Dir: dir, Kind: step.Continuation, Model: "claude-opus-5-5", ClientLevel: level.High}
		if got := a.Router.Decide(t.Context(), st).Record.Goal; got != want {
			t.Errorf("%s in %q has the goal %s, want %s", conversation, dir, got, want)
		}
	}
	src := filepath.Join(home, "project", "src")
	expect("a", src, policy.Save)
	expect("a", "", policy.Save)
	expect("b", filepath.Join(home, "other"), policy.Balanced)
	expect("c", ".", policy.Balanced)

	if err := os.WriteFile(config.ProjectFile, []byte("goal = 'quality'"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect("a", src, policy.Save)
	expect("d", src, policy.Quality)
	if err := a.Reload(); err != nil {
		t.Fatal(err)
	}
	expect("a", "", policy.Quality)

	a.Router.Remote = true
	expect("e", src, policy.Balanced)
}
