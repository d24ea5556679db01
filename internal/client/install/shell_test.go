package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUninstallRestoresTheFile(t *testing.T) {
	const absent = "absent"
	for _, before := range []string{absent, "", "alias l=ls", "alias l=ls\n\n", "\ufeffa\r\nb\r\n"} {
		for _, shell := range Shells {
			path := filepath.Join(t.TempDir(), "rc")
			if before != absent {
				must(t, os.WriteFile(path, []byte(before), 0o600))
			}
			for _, client := range []string{"codex", "pi", "codex"} {
				must(t, AddFunction(shell, path, client, "/bin/effort"))
			}
			for i, client := range []string{"codex", "pi", "codex"} {
				if removed, err := RemoveFunction(path, client); err != nil || removed != (i < 2) {
					t.Errorf("%s, %q: removal %d gave %v, %v", shell, before, i, removed, err)
				}
			}
			after, err := os.ReadFile(path)
			if err != nil {
				after = []byte(absent)
			}
			if string(after) != before {
				t.Errorf("%s: %q became %q", shell, before, after)
			}
		}
	}
}

func TestFunctionTakesAnyPathAndArguments(t *testing.T) {
	for _, shell := range Shells {
		t.Run(string(shell), func(t *testing.T) {
			if _, err := exec.LookPath(string(shell)); err != nil {
				t.Skipf("needs %s", shell)
			}
			dir := t.TempDir()
			program, rc := filepath.Join(dir, `it's $(odd) \ "here"`), filepath.Join(dir, "rc")
			for _, path := range []string{program, filepath.Join(dir, "codex")} {
				must(t, os.WriteFile(path, []byte("#!/bin/sh\nprintf '[%s]' \"$@\"\n"), 0o700))
			}
			must(t, AddFunction(shell, rc, "codex", program))
			expect := func(want string) {
				t.Helper()
				cmd := exec.Command(string(shell), "-c", `source ./rc; codex 'a b' '*' ''`)
				cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + dir + ":/usr/bin:/bin"}
				if got, err := cmd.CombinedOutput(); err != nil || string(got) != want {
					t.Errorf("got %q, %v, want %q", got, err, want)
				}
			}
			expect("[run][codex][a b][*][]")
			must(t, os.Remove(program))
			expect("[a b][*][]")
		})
	}
}

func TestWhatIsNotOursIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	rc := filepath.Join(dir, "rc")
	must(t, os.WriteFile(rc, []byte(opening+"\nalias l=ls\n"), 0o600))
	if AddFunction("bash", rc, "codex", "/bin/effort") == nil {
		t.Error("a block with no end was accepted")
	}
}
