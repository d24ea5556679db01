//go:build unix

package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/internal/testkit/gittest"
)

// runTests runs every test that is there, as a project's own runner does.
const runTests = `for t in tests/*.sh; do sh "$t" || exit 1; done`

// repository is a machine whose working directory has a history.
type repository struct {
	*machine
	// out is the benchmark's folder, and tmp the temporary one.
	out, tmp string
}

func newRepository(t *testing.T) repository {
	r := repository{newMachine(t), t.TempDir(), t.TempDir()}
	t.Setenv("TMPDIR", r.tmp)
	t.Setenv("HOME", t.TempDir())
	r.commit("Start", "tests/base.sh", "true")
	return r
}

func (r repository) commit(message string, files ...string) {
	gittest.Commit(r.t, r.dir, message, files...)
}

func (r repository) bench(code int, command string, args ...string) screen {
	r.t.Helper()
	return r.exits(code, append([]string{"bench", command, "--dir", r.out, "--check", runTests}, args...)...)
}

// json reads the report that follows the messages.
func (s screen) json(path string) string {
	return gjson.Get(s.text[strings.Index("\n"+s.text, "\n{"):], path).Raw
}

// watch returns a function that fails if anything in the repository was written, or a temporary file is left.
func (r repository) watch() (unchanged func()) {
	list := func() string {
		var all strings.Builder
		_ = filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, _ error) error {
			info, _ := entry.Info()
			fmt.Fprintln(&all, path, info.Size(), info.ModTime())
			return nil
		})
		return all.String()
	}
	before := list()
	return func() {
		r.t.Helper()
		if left, _ := os.ReadDir(r.tmp); list() != before || len(left) > 0 {
			r.t.Errorf("left %v, and the repository went from\n%s\nto\n%s", left, before, list())
		}
	}
}

func (r repository) editTasks(old, edited string) {
	file := filepath.Join(r.out, "tasks.toml")
	text, err := os.ReadFile(file)
	if err != nil || !strings.Contains(string(text), old) || os.WriteFile(file, []byte(strings.Replace(string(text), old, edited, 1)), 0o600) != nil {
		r.t.Fatalf("cannot replace %q in\n%s", old, text)
	}
}

func TestBenchTasksSaysWhyEachCommitIsLeftOut(t *testing.T) {
	r := newRepository(t)
	toggle := filepath.Join(t.TempDir(), "toggle")
	r.commit("Add a\n\nWith a body.", "a", "1", "tests/a é.sh", "test -f a && test -f built")
	r.commit("Only code", "b", "1")
	r.commit("Only tests", "tests/b.sh", "test -f b", "README.md", "b")
	r.commit("Green before", "c", "1", "tests/c.sh", "true")
	r.commit("Red after", "d", "1", "tests/d.sh", "echo D-BROKE; false")
	r.commit("Flaky", "e", "1", "tests/d.sh", "", "tests/e.sh", "test -f e && { rm "+toggle+" || ! : > "+toggle+"; }")
	r.commit("Replace a test", "f", "1", "tests/e.sh", "", "tests/f.sh", "test -f f")
	r.commit("Large", "g", "1", "h", "1", "i", "1", "tests/g.sh", "test -f g")
	r.commit("", "j", "1", "tests/j.sh", "test -f j")
	r.commit("No set-up", "broken", "1", "tests/k.sh", "test -f broken")
	if err := os.WriteFile("a", []byte("uncommitted"), 0o600); err != nil {
		t.Fatal(err)
	}
	defer r.watch()()
	t.Setenv("GIT_DIR", filepath.Join(r.dir, ".git"))

	s := r.bench(0, "tasks", "--json", "--max-files", "3", "--setup", "git tag set-up && test ! -f broken && touch built")
	s.has("uncommitted changes", "a flaky test", "D-BROKE")
	const want = `[["Replace a test","Add a\n\nWith a body."],[["tests/f.sh"],["tests/a é.sh"]],` +
		`["setup_fails","no_message","too_large","flaky","fails_after","passes_before","no_code","no_tests","no_parent"]]`
	if got := s.json("[tasks.#.prompt,tasks.#.tests,left_out.#.reason]|@ugly"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestBenchTasksGivesTheCheckAHalfThatCanFailAndPass(t *testing.T) {
	r := newRepository(t)
	r.commit("Second half", "app/a", "1", "app/tests/a1.sh", "true", "app/tests/a2.sh", "test -f a")
	r.commit("Needs a helper", "app/b", "1", "app/tests/b.sh", ". tests/helper && test -f b", "app/tests/helper", "true")
	r.commit("Both fail", "app/d", "1", "app/tests/d1.sh", "test -f d", "app/tests/d2.sh", "test -f d")
	r.commit("Elsewhere", "c", "1", "tests/c.sh", "test -f c")
	t.Chdir("app")
	s := r.bench(0, "tasks", "--json", "--check", `for t in $EFFORT_TEST_FILES; do sh $t || exit 1; done`)
	const want = `[[["app/tests/d1.sh"],["app/tests/b.sh","app/tests/helper"],["app/tests/a2.sh"]],[false,true,true],[]]`
	if got := s.json("[tasks.#.check_tests,tasks.#.upper_bound,left_out]|@ugly"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBenchTasksKeepsEditsAndNamesMistakes(t *testing.T) {
	r := newRepository(t)
	r.commit("Add a", "a", "1", "tests/a.sh", "test -f a")
	r.commit("Add b", "b", "1", "tests/b.sh", "test -f b")
	r.bench(0, "tasks", "--limit", "1").has("Found 1 task.", "upper bound", "2 more commits", "effort bench run --check 'for t in")
	r.editTasks("Add b", "Reworded")
	r.editTasks("# The tasks", "\ufeff# The tasks")
	r.bench(0, "tasks", "--json").has("Reworded", `"Add a" is task 2`).lacks("Add b")
	r.bench(0, "tasks", "--json", "--setup", "true").has("Reworded", `"Add b" is task 1`).lacks("tasks.toml.old")
	r.bench(0, "tasks", "--limit", "1").has("kept as " + filepath.Join(r.out, "tasks.toml.old"))

	for _, c := range [][3]string{
		{"skip = false", "skipp = true", `unknown key "task.skipp"`},
		{"skip = false", "skip = maybe", "tasks.toml:10: "},
		{"commit = '", "commit = '--output=", "task 1: commit = "},
		{"\ntests = [", "\ntests = ['../x', ", `"../x" is not a file's path`},
		{"check_tests = [", "check_tests = ['x', ", `"x" is in check_tests, but not in tests`},
	} {
		r.editTasks(c[0], c[1])
		r.bench(exitUsage, "tasks").has(c[2])
		r.editTasks(c[1], c[0])
	}
}

func TestBenchTasksExplainsAHistoryThatItCannotUse(t *testing.T) {
	r := newRepository(t)
	r.commit("Add a", "a", "1", "tests/a.sh", "test -f a")
	r.bench(exitFailure, "tasks", "--check", "no-such-runner").has("no usable commit", "no-such-runner: not found")

	t.Chdir(t.TempDir())
	r.bench(exitUsage, "tasks").has("needs a git repository")
	gittest.Git(t, ".", "init", "empty")
	gittest.Git(t, ".", "clone", "--depth=1", "file://"+r.dir, "shallow")
	t.Chdir("shallow")
	r.bench(exitFailure, "tasks").has("shallow clone", "git fetch --unshallow", "no usable commit")
	t.Chdir("../empty")
	r.bench(exitFailure, "tasks").has("no usable commit")
}
