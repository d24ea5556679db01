package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"effort/e2e/harness"
)

func checkout(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func assertRoutesClaude(w *harness.World, effort string) {
	w.Claude()
	w.Run(effort, "run", "--mode", "enforce", "claude", "-p", claudeChore).OK()
	w.AssertLevels("low")
	w.AssertClean()
}

// installNPMPackage packs this platform's binary as scripts/package packs goreleaser's, and installs the result.
func installNPMPackage(t *testing.T, w *harness.World) (effort string) {
	t.Helper()
	bin, dist := w.NeedNPM(), filepath.Join(w.Home, "dist")
	w.WriteFile(filepath.Join(dist, "metadata.json"), `{"version": "1.2.3"}`)
	w.WriteFile(filepath.Join(dist, "artifacts.json"),
		fmt.Sprintf(`[{"type": "Binary", "path": %q, "goos": %q, "goarch": %q}]`, w.Binary(), runtime.GOOS, runtime.GOARCH))
	licences := filepath.Join(dist, "licences")
	w.WriteFile(licences, "MIT")
	tarball := strings.TrimSpace(w.Run("node", filepath.Join(checkout(t), "npm", "pack.cjs"), dist, licences).OK().Stdout)
	w.Run("npm", "install", "-g", "--ignore-scripts", tarball).OK()
	assertHolds(t, w.Run("npm", "pack", "--dry-run", "--json", tarball).OK().Stdout, "betterleaks.tsv", "NOTICE", "licences.txt")
	if err := os.RemoveAll(dist); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(bin, "effort")
}

// signalled stands in for a client, and prints each signal that it gets.
const signalled = `#!/bin/sh
trap 'echo got INT' INT
trap 'echo got TERM; exit 7' TERM
echo $$ >client.pid
[ -t 0 ] && [ -t 1 ] && echo on a terminal
echo ready
while :; do sleep 0.1; done
`

func TestTheNPMPackage(t *testing.T) {
	w := harness.New(t)
	effort := installNPMPackage(t, w)
	assertRoutesClaude(w, effort)
	if doctor := w.Run(effort, "doctor").OK(); !regexp.MustCompile(`ok +claude +[\d.]+ at `).MatchString(doctor.Stdout) {
		t.Errorf("doctor does not accept the pinned Claude Code: %s", doctor)
	}

	w.WriteFile("bin/claude", signalled)
	w.Run("chmod", "+x", "bin/claude").OK()
	w.Setenv("PATH", filepath.Join(w.Project, "bin")+":"+strings.TrimSpace(w.Run("sh", "-c", "echo $PATH").Stdout))
	// Before 22.15, Node has no execve.
	w.WriteFile("old-node.cjs", "process.execve = undefined")
	for _, options := range []string{"", "--require ./old-node.cjs"} {
		w.Setenv("NODE_OPTIONS", options)

		p := w.Start(w.Command(effort, "run", "claude"))
		w.Eventually("the client to start", func() bool { return strings.Contains(p.Output(), "ready") })
		p.Signal(syscall.SIGINT)
		w.Eventually("the interrupt", func() bool { return strings.Contains(p.Output(), "got INT") })
		p.Signal(syscall.SIGTERM)
		if result := p.Wait(); result.Code != 7 {
			t.Errorf("with options %q: %s", options, result)
		}

		terminal := w.Terminal(effort, "run", "claude")
		terminal.WaitFor("on a terminal")
		terminal.Press("C-c")
		terminal.WaitFor("got INT")
		w.Run("sh", "-c", "kill $(cat client.pid)").OK()
		if code, screen := terminal.Wait(), terminal.Screen(); code != 7 || strings.Count(screen, "got INT") != 1 {
			t.Errorf("with options %q: exit code %d after:\n%s", options, code, screen)
		}
	}
}

func TestAnInstallFromAGitURLRoutesClaude(t *testing.T) {
	w := harness.New(t)
	bin := w.NeedNPM()
	w.NeedGo()
	// The repository is made from the working tree, so that uncommitted changes are tested too.
	repository := filepath.Join(w.Home, "effort.git")
	w.Run("git", "init", "--quiet", "--bare", repository).OK()
	git := []string{"--git-dir", repository, "--work-tree", checkout(t), "-c", "user.name=test", "-c", "user.email=test@example.com"}
	w.Run("git", append(git, "add", "--all")...).OK()
	w.Run("git", append(git, "commit", "--quiet", "--message", "Snapshot")...).OK()

	if refusal := w.Run("npm", "install", "-g", "git+file://"+repository); !strings.Contains(refusal.Stderr, "with --install-links") {
		t.Errorf("without --install-links: %s", refusal)
	}
	install := w.Start(w.Command("npm", "install", "-g", "--install-links", "git+file://"+repository))
	// This compiles the program, which on a busy machine can outlast the harness's own limit on a wait.
	for deadline := time.Now().Add(10 * time.Minute); !install.Exited() && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	install.Wait().OK()
	assertRoutesClaude(w, filepath.Join(bin, "effort"))
}
