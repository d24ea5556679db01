package setup

import (
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"effort/internal/client/install"
	"effort/internal/client/known"
	"effort/internal/config"
	"effort/internal/measure/advice"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/support/atomicfile"
	"effort/internal/testkit/scratch"
)

const claudeFile, codexFile, ownFile = ".claude/settings.json", ".codex/config.toml", "own/config.toml"

var everyAction = advice.Advice{Actions: []advice.Action{
	{ID: advice.Level, Level: level.High, Clients: []string{"claude", "codex", "pi"}},
	{ID: advice.CacheLifetime, LifetimeSeconds: 3600, Safe: true, Clients: []string{"claude"}},
	{ID: advice.ContextWindow, WindowTokens: 200_000, Clients: []string{"claude", "codex"}},
}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inHome(name string) string { return filepath.Join(os.Getenv("HOME"), name) }

func paths() config.Paths { return config.Paths{Config: inHome(ownFile), Data: inHome("data")} }

func newPlan(t *testing.T, goal policy.Goal, only advice.ID) *Plan {
	t.Helper()
	cfg, err := config.Load(config.Input{Paths: paths()})
	must(t, err)
	return NewPlan(Input{Config: cfg, Clients: known.Clients, Advice: everyAction, Goal: goal, Only: only, Shell: "zsh"})
}

// setUp accepts everything.
func setUp(t *testing.T) *Plan {
	t.Helper()
	p := newPlan(t, policy.Save, "")
	for i := range p.Offers {
		p.Offers[i].Accepted = true
	}
	must(t, p.Apply())
	return p
}

func uninstall() (done *install.Result, err error) {
	done = new(install.Result)
	for _, c := range known.Clients {
		err = errors.Join(err, c.Install.Uninstall(c.Name, done))
	}
	return done, errors.Join(err, Undo(paths(), done, ""))
}

// snapshot returns each of the user's files with its mode.
func snapshot(t *testing.T) map[string]string {
	t.Helper()
	files, home := map[string]string{}, os.DirFS(inHome(""))
	must(t, fs.WalkDir(home, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, "data/") {
			info, _ := entry.Info()
			text, _ := fs.ReadFile(home, name)
			files[name] = info.Mode().String() + " " + string(text)
		}
		return err
	}))
	return files
}

func assertFiles(t *testing.T, when string, want map[string]string) {
	t.Helper()
	got := snapshot(t)
	all := maps.Clone(got)
	maps.Copy(all, want)
	for name := range all {
		if got[name] != want[name] {
			t.Fatalf("%s, %s is %.300q, want %.300q", when, name, got[name], want[name])
		}
	}
}

const absent = "absent"

var asUsersSaveThem = []struct {
	name  string
	texts []string
}{
	{claudeFile, []string{
		absent, "", "\n", "{}", "\ufeff{\r\n\t\"effortLevel\": \"max\",\r\n\t\"env\": {\"KEY\": \"hunter2\"}\r\n}\r\n",
		`{"modelSettings":{"a.b":{"effortLevel":"xhigh","autoCompactWindow":900000},"c":{"effortLevel":"low"}} ,"promptCacheTtl":"5m"}`,
	}},
	{codexFile, []string{absent, "", "model = 'a'", "\ufeff# mine\r\nmodel_reasoning_effort  =  'xhigh' # why\r\n\r\n[tui]\r\na = 1", "# top\n[tui]\na = 1\n"}},
	{ownFile, []string{absent, "", "Mode = 'off'\r\n", "\xff\xfe#\x00\r\x00\n\x00", "[routes.skills]\na = 'plan'"}},
	{".zshrc", []string{absent, "", "alias l=ls", "a\r\nb\r\n"}},
	{".config/Code/User/settings.json", []string{absent, "{}", "// mine\n{\n  \"a\": 1,\n}\n"}},
}

// randomHome also links some files, as dotfile managers do.
func randomHome(t *testing.T, seed uint64) {
	t.Helper()
	random, files := rand.New(rand.NewPCG(seed, 0)), map[string]string{".vscode/extensions/openai.chatgpt-1/a": ""}
	for _, file := range asUsersSaveThem {
		if text := file.texts[random.IntN(len(file.texts))]; text != absent {
			files[file.name] = text
		}
	}
	scratch.Project(t, files)
	for _, file := range asUsersSaveThem {
		path, kept := inHome(file.name), inHome("project/"+strings.ReplaceAll(file.name, "/", "-"))
		if link := []func(string, string) error{nil, os.Symlink, os.Link}[random.IntN(3)]; os.Chmod(path, 0o640) == nil && link != nil {
			must(t, errors.Join(os.Rename(path, kept), link(kept, path)))
		}
	}
}

func TestUninstallGivesEveryFileBackByteForByte(t *testing.T) {
	for seed := range uint64(12) {
		randomHome(t, seed)
		before := snapshot(t)
		if p := setUp(t); len(p.Failures)+len(p.LeftAlone) > 0 {
			t.Fatalf("seed %d: %q, %q", seed, p.Failures, p.LeftAlone)
		}
		for _, offer := range newPlan(t, policy.Save, "").Offers {
			if len(byFile(offer.Changes)) > 0 {
				t.Errorf("seed %d: a second setup would change %v", seed, offer.Changes)
			}
		}
		must(t, newPlan(t, policy.Quality, "").Apply())
		if journal, _ := os.ReadFile(inHome("data/setup.json")); len(journal) == 0 || strings.Contains(string(journal), "hunter2") {
			t.Errorf("seed %d: the journal is %s", seed, journal)
		}
		_, err := uninstall()
		must(t, err)
		assertFiles(t, "after uninstall", before)
	}
}

// failing makes the nth write fail during act, and reports whether there was one.
func failing(n int, act func()) bool {
	atomicfile.Fault = func() error {
		if n--; n == 0 {
			return errors.New("no space left on device")
		}
		return nil
	}
	defer func() { atomicfile.Fault = nil }()
	act()
	return n <= 0
}

func TestEachWriteFailsInTurnAndNoFileIsLeftInPart(t *testing.T) {
	for seed := range uint64(2) {
		randomHome(t, seed)
		before := snapshot(t)
		// One action, so that each file is written once.
		apply := func() *Plan {
			p := newPlan(t, policy.Save, "")
			must(t, p.Apply())
			return p
		}
		apply()
		after := snapshot(t)
		assertWholeAndUndoable := func(n int, told string) {
			if !strings.Contains(told, "no space left") {
				t.Errorf("seed %d: the user is not told that write %d failed: %s", seed, n, told)
			}
			now, plugin := snapshot(t), 0
			for name, text := range now {
				if text != before[name] && text != after[name] {
					t.Fatalf("seed %d, write %d: %s is %.300q", seed, n, name, text)
				}
				plugin += strings.Count(name, "skills/effort/")
			}
			for name := range after {
				if now[name] == "" && (before[name] != "" || plugin > 0 && strings.Contains(name, "skills/effort/")) {
					t.Fatalf("seed %d, write %d: %s is gone", seed, n, name)
				}
			}
			_, err := uninstall()
			must(t, err)
			assertFiles(t, "after a failure and an uninstall", before)
		}

		var told string
		undo := func() {
			done, err := uninstall()
			told = errors.Join(err, errors.New(done.Text)).Error()
		}
		n := 1
		for ; failing(n, undo); n++ {
			assertWholeAndUndoable(n, told)
			apply()
		}
		writes := n - 1
		for n = 1; failing(n, func() { told = apply().Closing() }); n++ {
			assertWholeAndUndoable(n, told)
		}
		if writes < 5 || n < 15 {
			t.Errorf("seed %d: only %d writes of uninstall and %d of setup were made to fail", seed, writes, n-1)
		}
	}
}

func TestUninstallKeepsWhatTheUserHasChangedSince(t *testing.T) {
	scratch.Project(t, map[string]string{claudeFile: `{"effortLevel": "xhigh"}`})
	setUp(t)
	must(t, os.WriteFile(inHome(claudeFile), []byte(`{"effortLevel": "low", "theme": "dark" , "promptCacheTtl": "1h"}`), 0o600))
	done := new(install.Result)
	must(t, Undo(paths(), done, "claude"))
	files := snapshot(t)
	if !strings.HasSuffix(files[claudeFile], `{"effortLevel": "low", "theme": "dark" }`) || !strings.Contains(done.Text, "Kept effortLevel") {
		t.Errorf("the settings are %s, and the user is told %q", files[claudeFile], done.Text)
	}
	if !strings.Contains(files[ownFile], "enforce") || files[codexFile] == "" {
		t.Errorf("Codex is no longer set up: %q, %q", files[ownFile], files[codexFile])
	}
	must(t, Undo(paths(), done, "codex"))
	if own := snapshot(t)[ownFile]; own != "" {
		t.Errorf("after the last client, our config is still %q", own)
	}
}

func TestSettingsThatCannotBeParsedAreLeftAloneAndNamed(t *testing.T) {
	for _, broken := range []string{`{"a": `, `{"a": 1,}`, "[]"} {
		scratch.Project(t, map[string]string{claudeFile: broken, codexFile: "model = "})
		before, p := snapshot(t), setUp(t)
		for _, name := range []string{claudeFile, codexFile} {
			if snapshot(t)[name] != before[name] || !strings.Contains(p.Warnings(), "~/"+name+" is left alone") || len(p.Failures) > 0 {
				t.Errorf("%s: got %q and %q", before[name], p.Warnings(), p.Failures)
			}
		}
	}
}

func TestOnlyWhatCannotHurtIsAcceptedUnasked(t *testing.T) {
	scratch.Project(t, map[string]string{})
	for _, c := range []struct {
		goal policy.Goal
		only advice.ID
		want string
	}{
		{policy.Save, "", "-level +cache_lifetime -context_window +routing "},
		{policy.Quality, "", "+cache_lifetime +routing "},
		{policy.Save, advice.Level, "+level "},
		{policy.Save, advice.Subagents, "+routing "},
	} {
		got := ""
		for _, offer := range newPlan(t, c.goal, c.only).Offers {
			got += map[bool]string{true: "+", false: "-"}[offer.Accepted] + string(offer.ID) + " "
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAProjectsOwnGoalIsNamed(t *testing.T) {
	scratch.Project(t, map[string]string{"project/.effort.toml": "goal = 'quality'"})
	cfg, err := config.Load(config.Input{Paths: paths(), Dir: inHome("project")})
	must(t, err)
	for goal, want := range map[policy.Goal]bool{policy.Save: true, policy.Quality: false} {
		if text := NewPlan(Input{Config: cfg, Goal: goal}).Text(); strings.Contains(text, "keeps the goal quality") != want {
			t.Errorf("for the goal %s:\n%s", goal, text)
		}
	}
}

func TestASavedLevelOrWindowIsNeverRaised(t *testing.T) {
	scratch.Project(t, map[string]string{codexFile: "model_reasoning_effort = 'low'\nmodel_auto_compact_token_limit = 90_000\n"})
	before := snapshot(t)[codexFile]
	if setUp(t); snapshot(t)[codexFile] != before {
		t.Errorf("got %s", snapshot(t)[codexFile])
	}
}
