package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Terminal is a program in a tmux server of its own, on a socket inside the world.
type Terminal struct {
	world *World
	tmux  []string
	dir   string
}

// keepScreen runs a program, notes its exit code, and holds the pane open so that its last lines can be read.
// The trap keeps Ctrl-C from ending the shell.
const keepScreen = `trap : INT; env -u TMUX -u TMUX_PANE "$@"; echo $? >"$0/code.new"; mv "$0/code.new" "$0/code"; exec cat`

// Terminal starts a program in a terminal of 160 by 60 characters. A failed test logs its last screen.
func (w *World) Terminal(argv ...string) *Terminal {
	w.t.Helper()
	tmux, err := findProgram("tmux")
	if err != nil {
		w.missing("tmux is not installed; install it with your package manager")
	}
	dir, err := os.MkdirTemp(w.root, "tty")
	w.must(err)
	t := &Terminal{world: w, dir: dir, tmux: []string{tmux, "-u", "-f", os.DevNull, "-S", filepath.Join(dir, "socket")}}

	session := []string{"new-session", "-d", "-P", "-F", "#{pane_pid}", "-x", "160", "-y", "60", "-c", w.Project}
	pane, err := strconv.Atoi(strings.TrimSpace(t.run(slices.Concat(session, []string{"sh", "-c", keepScreen, dir}, argv)...)))
	w.must(err)
	w.t.Cleanup(func() {
		defer killGroup(pane)
		if w.t.Failed() {
			w.t.Logf("the terminal showed:\n%s", t.Screen())
		}
		t.run("kill-server")
	})
	return t
}

func (t *Terminal) run(args ...string) string {
	t.world.t.Helper()
	return t.world.Run(t.tmux[0], slices.Concat(t.tmux[1:], args)...).OK().Stdout
}

// Screen returns the text on the screen and above it.
func (t *Terminal) Screen() string {
	t.world.t.Helper()
	return strings.TrimRight(t.run("capture-pane", "-p", "-J", "-S", "-"), "\n ")
}

// WaitFor waits until the screen shows the text, and returns that screen.
func (t *Terminal) WaitFor(text string) string {
	t.world.t.Helper()
	return t.WaitUntil("the screen to show "+strconv.Quote(text), func(screen string) bool { return strings.Contains(screen, text) })
}

// WaitUntil waits for a screen that done accepts, and returns it.
func (t *Terminal) WaitUntil(what string, done func(screen string) bool) string {
	t.world.t.Helper()
	var screen string
	t.world.Eventually(what, func() bool {
		_, exited := t.exitCode()
		screen = t.Screen()
		if done(screen) {
			return true
		}
		if exited {
			t.world.t.Fatalf("the program exited while waiting for %s", what)
		}
		return false
	})
	return screen
}

// Type types text without submitting it.
func (t *Terminal) Type(text string) {
	t.world.t.Helper()
	// A buffer, because send-keys reads a closing semicolon as the end of its command.
	file := filepath.Join(t.dir, "typed")
	t.world.WriteFile(file, text)
	t.run("load-buffer", file, ";", "paste-buffer", "-d")
}

// Press presses keys by their tmux names, such as "Enter", "Escape" and "C-c".
func (t *Terminal) Press(keys ...string) {
	t.world.t.Helper()
	t.run(append([]string{"send-keys"}, keys...)...)
}

// Submit types one short line, waits for its echo and presses Enter.
func (t *Terminal) Submit(line string) {
	t.world.t.Helper()
	before := t.Screen()
	t.Type(line)
	t.WaitUntil("the echo of "+strconv.Quote(line), func(screen string) bool {
		return screen != before && strings.Contains(screen, line)
	})
	time.Sleep(300 * time.Millisecond) // both clients take an Enter right behind other keys as part of a paste
	t.Press("Enter")
}

// Wait waits for the program to exit and returns its exit code. The screen stays readable.
func (t *Terminal) Wait() int {
	t.world.t.Helper()
	var code int
	t.world.Eventually("the program to exit", func() (exited bool) {
		code, exited = t.exitCode()
		return exited
	})
	return code
}

func (t *Terminal) exitCode() (code int, exited bool) {
	data, _ := os.ReadFile(filepath.Join(t.dir, "code")) // absent while the program runs
	code, err := strconv.Atoi(strings.TrimSpace(string(data)))
	return code, err == nil
}
