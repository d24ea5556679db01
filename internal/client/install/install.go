// Package install makes a client routed whenever it starts, and undoes that.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"effort/internal/config"
	"effort/internal/view/report"
)

// Recipe says how a client is installed. The zero value gives it a shell function, and nothing more.
type Recipe struct {
	// Add, if set, routes what a shell function does not reach, and Remove undoes that. Program is effort's path.
	Add    func(done *Result, program string) error
	Remove func(done *Result) error
	// Adds says what Add would do.
	Adds func() []Addition
	// NoFunction says that Add routes the terminal too.
	NoFunction bool
}

// Addition is something that an install puts in a file or folder.
type Addition struct{ Path, What string }

// Additions says what Install would do.
func (r Recipe) Additions(client, shellName string) (additions []Addition) {
	if shell, home, err := findShell(shellName, client); err == nil && !r.NoFunction && !shell.ownMeaning(home, client).isFunction {
		additions = append(additions, Addition{shell.StartupFile(home), fmt.Sprintf("a function %s, which goes through `effort run`", client)})
	}
	if r.Adds != nil {
		additions = append(additions, r.Adds()...)
	}
	return additions
}

// Result is what an install or an uninstall did.
type Result struct {
	Client string `json:"client"`
	// Paths are the files and folders that were written or removed.
	Paths []string `json:"paths"`
	// Steps are those left to the user.
	Steps []string `json:"steps,omitempty"`
	Text  string   `json:"-"`
}

// Say adds a line to the text.
func (done *Result) Say(format string, args ...any) {
	done.Text += report.Clean(fmt.Sprintf(format, args...)) + "\n"
}

// Leave tells of a step that is left to the user.
func (done *Result) Leave(format string, args ...any) {
	done.Steps = append(done.Steps, fmt.Sprintf(format, args...))
	done.Say(format, args...)
}

// Removed tells of something that a running client has already loaded.
func (done *Result) Removed(what, path string) {
	done.Paths = append(done.Paths, path)
	done.Say("Removed %s %s. Sessions that are open keep it.", what, path)
}

// ErrShell is in the error for a shell that is not among Shells.
var ErrShell = errors.New("cannot write a function for the shell")

// Install follows the recipe. An empty shell is the user's own.
func (r Recipe) Install(client, shell string) (*Result, error) {
	done := &Result{Client: client}
	program, err := ownPath()
	if err == nil && !r.NoFunction {
		err = done.addFunction(shell, program)
	}
	if r.Add == nil {
		return done, err
	}
	if shell == "" && errors.Is(err, ErrShell) {
		done.Leave("The terminal is not routed: effort %v.", err)
	} else if err != nil {
		return done, err
	}
	return done, r.Add(done, program)
}

// findShell takes an empty name for the user's own shell.
func findShell(name, client string) (shell Shell, home string, err error) {
	name = strings.TrimSuffix(filepath.Base(cmp.Or(name, os.Getenv("SHELL"), "none")), ".exe")
	if shell, err = config.Choose(name, Shells...); err != nil {
		return "", "", fmt.Errorf("%w %.80q: give --shell bash, zsh or fish, or use `effort run %s`", ErrShell, name, client)
	}
	home, err = homeDir()
	return shell, home, err
}

func (done *Result) addFunction(shellName, program string) error {
	shell, home, err := findShell(shellName, done.Client)
	if err != nil {
		return err
	}
	path := shell.StartupFile(home)
	switch own := shell.ownMeaning(home, done.Client); {
	case own.isFunction:
		done.Leave("The terminal is not routed: you have a %s function of your own, at %s, and effort's would replace it. "+
			"To route it, have it call `effort run %[1]s`.", done.Client, own.place)
		_, err := RemoveFunction(path, done.Client)
		return err
	case own.place != "":
		defer done.Leave("Your alias at %s comes first, and goes past the function. To route it, have it call `effort run %s`.", own.place, done.Client)
	}
	if err := AddFunction(shell, path, done.Client, program); err != nil {
		return err
	}
	done.Paths = append(done.Paths, path)
	done.Say("Added a %s function to %s. In new terminals, `%[1]s` goes through `effort run`.", done.Client, path)
	done.Say("`command %[1]s` starts it bare, and `effort uninstall %[1]s` removes the function.", done.Client)
	return nil
}

// Uninstall undoes Install, and adds what it did to done.
func (r Recipe) Uninstall(client string, done *Result) error {
	if r.NoFunction {
		return r.Remove(done)
	}
	home, err := homeDir()
	if err != nil {
		return err
	}
	// One file that cannot be read must not keep the function in another.
	for _, path := range StartupFiles(home) {
		removed, fault := RemoveFunction(path, client)
		if err = errors.Join(err, fault); removed {
			done.Removed("the "+client+" function from", path)
		}
	}
	if r.Remove != nil {
		err = errors.Join(err, r.Remove(done))
	}
	return err
}

// RemoveIfEmpty removes an empty folder. A link to one is the user's own, and stays.
func RemoveIfEmpty(folder string) {
	if info, err := os.Lstat(folder); err == nil && info.IsDir() {
		_ = os.Remove(folder)
	}
}

func homeDir() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w: set it to your home folder", err)
	}
	return home, nil
}

// ownPath prefers the path in PATH, which is often a link that outlasts an upgrade.
func ownPath() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find effort's own path: %w: start it by its full path", err)
	}
	listed, _ := exec.LookPath("effort")
	runningInfo, _ := os.Stat(running)
	if listedInfo, err := os.Stat(listed); err == nil && filepath.IsAbs(listed) && os.SameFile(runningInfo, listedInfo) {
		return listed, nil
	}
	return running, nil
}
