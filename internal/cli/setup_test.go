package cli

import (
	"bufio"
	"io"
	"os"
	"strings"
	"testing"

	"effort/internal/config"
	"effort/internal/measure/baseline"
	"effort/internal/router/policy"
	"effort/internal/setup"
	"effort/internal/testkit/scratch"
)

func TestSetupChangesNothingUnlessToldToAndWorksWithNoHistory(t *testing.T) {
	scratch.Project(t, map[string]string{".claude/settings.json": "{}"})
	m := newMachine(t)
	for _, args := range [][]string{{"setup"}, {"setup", "--yes", "--dry-run"}, {"setup", "--only", "level", "--yes"}} {
		m.effort(args...).has("Found Claude Code.", "no past conversations", "Nothing was changed")
	}
	m.effort("setup", "--json").has(`"applied":false`)
	m.exits(exitUsage, "setup", "--only", "leve").has(`"level"`)
	if _, err := os.Stat(m.paths.Data); err == nil {
		t.Fatal("a plan made files")
	}

	m.effort("setup", "--yes").has(`mode: not set -> "enforce"`, `goal: not set -> "save"`, "use `claude` as always")
	if saved, err := baseline.Load(m.paths.Data); saved == nil {
		t.Errorf("there is no baseline: %v", err)
	}
	m.effort("mode").has("Mode: enforce")
	m.effort("uninstall").has("Removed the plugin", "Restored goal, headless, mode")
	m.effort("uninstall").has("Nothing to remove")
}

func TestSetupFollowsTheAnswers(t *testing.T) {
	cfg, err := config.Load(config.Input{Paths: config.PathsIn(t.TempDir())})
	if err != nil {
		t.Fatal(err)
	}
	for answers, want := range map[string]policy.Goal{"\n\n": policy.Save, "3\r\n 2 \r\nY\r\n": policy.Quality, "1\nmaybe\nNo\n": "", "2\n": ""} {
		var got policy.Goal
		d := dialogue{bufio.NewScanner(strings.NewReader(answers)), io.Discard}
		if plan, err := d.choose(setup.Input{Config: cfg, Goal: policy.Save}); err == nil && plan.Changes() {
			got = plan.Goal
		}
		if got != want {
			t.Errorf("%q would set the goal %q, want %q", answers, got, want)
		}
	}
}
