package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"effort/e2e/harness"
	"effort/internal/catalog"
	"effort/internal/client"
	"effort/internal/client/install"
	"effort/internal/client/known"
	"effort/internal/router/level"
	"effort/internal/support/settingsfile"
	"effort/internal/testkit/standin"
)

// grant makes the edits to a client's settings that setup would.
func grant(t *testing.T, name, path string, wishes ...install.Wish) {
	t.Helper()
	var c client.Client
	file, err := settingsfile.Read(path)
	if err == nil {
		c, err = known.Find(name)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, wish := range wishes {
		values, _ := c.Settings.Grant(file, wish)
		for _, value := range values {
			if err := file.Set(value.Key, value.Text); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := file.Write(); err != nil {
		t.Fatal(err)
	}
}

func TestSetupsLevelAndLifetimeActInClaude(t *testing.T) {
	w := harness.New(t)
	claude := w.Claude()
	settings := filepath.Join(claude.ConfigDir, "settings.json")
	claude.Ask("hello")
	grant(t, "claude", settings, install.Wish{Level: level.Low}, install.Wish{LifetimeSeconds: 3600})
	claude.Ask("hello")
	w.WriteFile(settings, `{"modelSettings": {"`+w.Provider.Requests().Of(standin.Main)[0].Model+`": {"effortLevel": "xhigh"}}}`)
	grant(t, "claude", settings, install.Wish{Level: level.High})
	claude.Ask("hello")
	w.AssertLevels("medium", "low", "high")
	for i, want := range []string{"", "1h"} {
		if got := w.Provider.Requests().Of(standin.Main)[i].Get("system.#.cache_control.ttl|0").String(); got != want {
			t.Errorf("request %d has the lifetime %q, want %q", i, got, want)
		}
	}
}

func TestSetupsWindowActsInClaude(t *testing.T) {
	w := harness.New(t, standin.WithTokenScale(18))
	claude := w.Claude()
	claude.Ask("hello")
	claude.Resume("again")
	assertCompactsOnlyAfter(t, w, 200_000, func() {
		grant(t, "claude", filepath.Join(claude.ConfigDir, "settings.json"), install.Wish{WindowTokens: 200_000})
		claude.Resume("go on")
	})
}

func TestSetupsLevelAndWindowActInCodex(t *testing.T) {
	w := harness.New(t, standin.WithTokenScale(17))
	codex := w.Codex()
	codex.Ask("hello")
	codex.Resume("again")
	assertCompactsOnlyAfter(t, w, 200_000, func() {
		grant(t, "codex", filepath.Join(codex.Home, "config.toml"), install.Wish{WindowTokens: 200_000}, install.Wish{Level: level.High})
		codex.Resume("go on")
	})
	codex.Ask("hello")
	if levels := w.Provider.Requests().Of(standin.Main).Levels(); levels[0] == "high" || levels[len(levels)-1] != "high" {
		t.Errorf("the levels were %v, want high only after the change", levels)
	}
}

func assertCompactsOnlyAfter(t *testing.T, w *harness.World, window int, change func()) {
	t.Helper()
	before := w.Provider.Requests()
	if size := before.Of(standin.Main)[0].Usage.Prompt(); size <= window || len(before.Of(standin.Compaction)) > 0 {
		t.Fatalf("want a context over the window that is not compacted, got %d tokens:\n%s", size, before)
	}
	if change(); len(w.Provider.Requests().Of(standin.Compaction)) == 0 {
		t.Errorf("nothing was compacted:\n%s", w.Provider.Requests())
	}
}

func TestSetupsLevelActsInPi(t *testing.T) {
	w := harness.New(t)
	pi := w.Pi()
	grant(t, "pi", pi.Settings, install.Wish{Level: level.Low})
	pi.Routed("--mode", "off").Ask("hello")
	w.AssertLevels("low")
}

func TestSetupRoutesThePlainClientsAndUninstallLeavesNoTrace(t *testing.T) {
	w := harness.New(t)
	claude, codex := w.Claude(), w.Codex().With("model_reasoning_effort=high")
	w.Setenv("SHELL", "/bin/bash")
	w.Setenv("EFFORT_UPSTREAM", "openai="+w.Provider.URL)
	settings, rc := filepath.Join(claude.ConfigDir, "settings.json"), filepath.Join(w.Home, ".bashrc")
	w.WriteFile(settings, "{\r\n\t\"modelSettings\": {\""+catalog.DefaultModel("claude")+"\": {\"effortLevel\": \"xhigh\"}}\r\n}")
	w.WriteFile(rc, "alias l=ls")
	// A turn of one step would save too little for a lower level to be offered.
	w.Provider.Queue(standin.Shell("ls"), standin.Shell("ls"), standin.Shell("ls"))
	claude.Ask(claudeChore)
	codex.Ask(claudeChore)
	before := map[string][]byte{settings: nil, rc: nil, filepath.Join(codex.Home, "config.toml"): nil}
	for path := range before {
		before[path], _ = os.ReadFile(path)
	}

	setup := w.Terminal(w.Binary(), "setup")
	setup.WaitFor("Choose 1 or 2")
	setup.Submit("1")
	setup.WaitFor(`effortLevel: "xhigh" -> "high"`)
	setup.Submit("y")
	setup.WaitFor(`mode: not set -> "enforce"`)
	setup.Submit("yes")
	t.Log(setup.WaitFor("Done."))

	editor := claude.Editor()
	editor.Ask(claudeChore)
	editor.Close()
	claude.Ask(claudeChore)
	w.Run("bash", "-c", `. ~/.bashrc; codex exec "$0"`, claudeChore).OK()
	w.AssertLevels("xhigh", "xhigh", "xhigh", "xhigh", "high", "low", "low", "low")
	if log := w.Log(); len(log) != 3 || log[0].ClientLevel != "high" {
		t.Errorf("want a record of each client's turn, and Claude Code's usual level at high, got %v", log)
	}

	t.Log(w.Effort("uninstall").OK().Stdout)
	for path, want := range before {
		if got, _ := os.ReadFile(path); string(got) != string(want) {
			t.Errorf("%s was %q, and is now %q", path, want, got)
		}
	}
	assertHolds(t, w.Effort("mode").OK().Stdout, "shadow (from the default)")
}
