//go:build unix

package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), identity...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// workOnACopy has an agent work on a copy of a project with every kind of uncommitted work, and the user on the
// project itself, and then applies the agent's change.
func workOnACopy(t *testing.T, agent, user string) (project string, err error) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	project = t.TempDir()
	shell(t, project, `git init -q; mkdir sub .claude; seq 20 > long; echo old > gone; echo base > staged
		printf '*.local*\n' > .gitignore; git add -A; git commit -qm start
		echo staged > staged; git add staged; echo unstaged >> staged; echo new > 'sub/ü b'
		echo forced > forced.local; git add -f forced.local; echo mine > own.local; echo deny > .claude/settings.local.json`)
	index := shell(t, project, "git ls-files --stage")

	tree := must(Open(t.Context(), filepath.Join(project, "sub")))
	base := must(tree.Snapshot(t.Context()))
	copied := must(tree.Copy(t.Context(), base, ".claude/settings.local.json"))
	shell(t, copied.Dir(), "test -f 'ü b'; cd ..; grep unstaged staged; grep deny .claude/settings.local.json; "+agent)
	shell(t, project, user)
	err = tree.Apply(base, must(copied.Snapshot(t.Context())))
	if err := copied.Remove(); err != nil {
		t.Error(err)
	}
	if shell(t, project, "git ls-files --stage") != index || shell(t, project, "git worktree list | sed 1d; cat *.local") != "forced\nmine\n" {
		t.Error("the index, the worktrees or an ignored file changed")
	}
	return project, err
}

func TestAChangeIsAppliedBesideTheUsersOwn(t *testing.T) {
	project, err := workOnACopy(t,
		`echo agent >> long; echo agent >> staged; rm gone; printf '\0\1' > bin; chmod +x bin; git add -A; git commit -qm mine`,
		`(echo user; seq 20) > long; echo late > late`)
	got := shell(t, project, "test ! -e gone; test -x bin; sed -n '1p;$p' long; cat staged late sub/*")
	if want := "user\nagent\nstaged\nunstaged\nagent\nlate\nnew\n"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAClashChangesNothingAndKeepsThePatch(t *testing.T) {
	for _, agent := range []string{"echo agent > staged", "echo agent > sub/x.local; git add -f sub/x.local"} {
		project, err := workOnACopy(t, "rm gone; "+agent, "echo user > staged; echo user > sub/x.local")
		if err == nil || shell(t, project, "cat gone staged sub/x.local; grep -c '^+agent' .git/*.patch") != "old\nuser\nuser\n1\n" {
			t.Errorf("%s: got %v", agent, err)
		}
	}
}
