package install

import (
	"cmp"
	"fmt"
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
