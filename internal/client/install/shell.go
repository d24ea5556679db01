package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"effort/internal/support/shellword"
)

// Shell is one that can be given a function.
type Shell string

// Shells lists them.
var Shells = []Shell{"bash", "zsh", "fish"}

var loginFiles = []string{".bash_profile", ".bash_login", ".profile"}

// StartupFiles lists every file that may hold a function. The one that a shell reads can change after an install.
func StartupFiles(home string) (paths []string) {
	for _, shell := range Shells {
		paths = append(paths, shell.StartupFile(home))
	}
	for _, name := range append([]string{".zshrc", ".config/fish/config.fish"}, loginFiles...) {
		paths = append(paths, filepath.Join(home, name))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// StartupFile returns the file that the shell reads when it is interactive.
func (s Shell) StartupFile(home string) string {
	switch {
	case s == "zsh":
		return filepath.Join(cmp.Or(os.Getenv("ZDOTDIR"), home), ".zshrc")
	case s == "fish":
		return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "fish", "config.fish")
	case runtime.GOOS == "darwin":
		// Terminals there start login shells, which read only the first of these that exists.
		for _, name := range loginFiles {
			if _, err := os.Stat(filepath.Join(home, name)); err == nil {
				return filepath.Join(home, name)
			}
		}
		return filepath.Join(home, ".bash_profile")
	default:
		return filepath.Join(home, ".bashrc")
	}
}

// function returns one line that defines the client's function. Without the program it starts the client bare.
func (s Shell) function(client, program string) string {
	if s == "fish" {
		quoted := "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(program) + "'"
		return fmt.Sprintf("function %s; if test -x %s; %[2]s run %[1]s $argv; else; command %[1]s $argv; end; end", client, quoted)
	}
	quoted := shellword.Quote(program)
	// With the keyword, an alias of the same name is not expanded in the definition.
	return fmt.Sprintf(`function %s { if [ -x %s ]; then %[2]s run %[1]s "$@"; else command %[1]s "$@"; fi; }`, client, quoted)
}

const (
	opening = "# >>> effort >>>"
	closing = "# <<< effort <<<"
	// The block notes what else was done for it, so that its removal can undo that.
	madeFile    = "# effort made this file."
	endedLine   = "# effort ended the line above this block."
	explanation = "# `effort uninstall CLIENT` removes a function."
)

// startup is a startup file around our block.
type startup struct {
	before, after string
	// block holds the lines between the markers.
	block []string
}

// AddFunction gives a client a function in the file, in place of any earlier one.
func AddFunction(shell Shell, path, client, program string) error {
	if strings.ContainsAny(program, "\r\n") {
		return fmt.Errorf("the path %q holds a line break: move effort to another folder", program)
	}
	file, err := readStartup(path)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(file.block, defines(client)); i >= 0 {
		file.block[i] = shell.function(client, program)
	} else {
		file.block = append(file.block, shell.function(client, program))
	}
	return file.write(path)
}

// RemoveFunction reports whether the file had a function for the client. The block goes with the last one.
func RemoveFunction(path, client string) (removed bool, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	file, err := readStartup(path)
	if err != nil || !slices.ContainsFunc(file.block, defines(client)) {
		return false, err
	}
	file.block = slices.DeleteFunc(file.block, defines(client))
	err = file.write(path)
	return err == nil, err
}

func defines(client string) func(line string) bool {
	return func(line string) bool {
		words := strings.Fields(line)
		return len(words) > 1 && words[0] == "function" && strings.TrimSuffix(words[1], ";") == client
	}
}

// readStartup gives a file with no block a new one at its end.
func readStartup(path string) (startup, error) {
	content, err := os.ReadFile(path)
	if _, absent := os.Lstat(path); errors.Is(absent, fs.ErrNotExist) {
		return startup{block: []string{madeFile, explanation}}, nil
	}
	if err != nil {
		return startup{}, fmt.Errorf("%w: make it a file that you can read, or name another shell with --shell", err)
	}
	text := string(content)
	lines := strings.SplitAfter(text, "\n")
	marker := func(marker string) int {
		return slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == marker })
	}
	switch start, end := marker(opening), marker(closing); {
	case start < 0 && end < 0 && (text == "" || strings.HasSuffix(text, "\n")):
		return startup{before: text, block: []string{explanation}}, nil
	case start < 0 && end < 0:
		return startup{before: text + "\n", block: []string{endedLine, explanation}}, nil
	case start < 0 || end < start:
		return startup{}, fmt.Errorf("%s has a broken block: it must run from %q to %q; repair or remove it", path, opening, closing)
	default:
		file := startup{before: strings.Join(lines[:start], ""), after: strings.Join(lines[end+1:], "")}
		for _, line := range lines[start+1 : end] {
			file.block = append(file.block, strings.TrimRight(line, "\r\n"))
		}
		return file, nil
	}
}

// write changes the file in place, which keeps its links, owner and mode.
func (s startup) write(path string) (err error) {
	isNote := func(line string) bool { return line == madeFile || line == endedLine || line == explanation }
	text := s.before + s.after
	if len(slices.DeleteFunc(slices.Clone(s.block), isNote)) > 0 {
		text = s.before + opening + "\n" + strings.Join(s.block, "\n") + "\n" + closing + "\n" + s.after
	} else if s.after == "" && slices.Contains(s.block, endedLine) {
		text = strings.TrimSuffix(text, "\n")
	}
	if text == "" && slices.Contains(s.block, madeFile) {
		err = os.Remove(path)
	} else if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		err = os.WriteFile(path, []byte(text), 0o600)
	}
	if err != nil {
		return fmt.Errorf("%w: make it writable, or start the client with `effort run`", err)
	}
	return nil
}
