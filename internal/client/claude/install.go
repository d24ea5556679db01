package claude

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"effort/adapters"
	"effort/internal/client/install"
	"effort/internal/support/atomicfile"
)

// programFile tells the mod which program to start, and marks the folder as ours.
const programFile = "program.txt"

// pluginDir returns the folder of the installed plugin. Claude Code loads a plugin from among the user's
// skills without any entry in its settings, so there is nothing to restore afterwards.
func pluginDir() string { return filepath.Join(configDir(), "skills", "effort") }

func pluginAdditions() []install.Addition {
	return []install.Addition{{Path: pluginDir(), What: "effort's plugin (with headless = true it routes `claude -p` too)"}}
}

// addPlugin installs the plugin, or replaces an earlier copy.
func addPlugin(done *install.Result, program string) error {
	plugin := pluginDir()
	if _, err := isOurs(plugin); err != nil {
		return err
	}
	err := atomicfile.ReplaceFolder(plugin, func(dir string) error {
		if err := atomicfile.Write(filepath.Join(dir, programFile), []byte(program)); err != nil {
			return err
		}
		return os.CopyFS(dir, adapters.Claude())
	})
	if err != nil {
		install.RemoveIfEmpty(filepath.Dir(plugin))
		return fmt.Errorf("%w: make room on the disk, make %s writable, or use `effort run claude`", err, filepath.Dir(plugin))
	}
	done.Paths = append(done.Paths, plugin)
	done.Say("Installed the plugin in %s. Claude Code is routed from its next start, in a terminal or an editor;", plugin)
	done.Say("runs with -p or the SDK only with headless = true. `effort uninstall claude` removes it.")
	return nil
}

func removePlugin(done *install.Result) error {
	plugin := pluginDir()
	if ours, _ := isOurs(plugin); ours {
		if err := atomicfile.ReplaceFolder(plugin, nil); err != nil {
			return fmt.Errorf("%w: remove %s by hand", err, plugin)
		}
		install.RemoveIfEmpty(filepath.Dir(plugin))
		done.Removed("the plugin in", plugin)
	}
	list, _ := os.ReadFile(filepath.Join(configDir(), "plugins", "installed_plugins.json")) // absent without plugins
	if bytes.Contains(list, []byte(`"effort@effort"`)) {
		done.Say("A copy from the marketplace is still installed: `claude plugin uninstall effort@effort` removes it.")
	}
	return nil
}

// isOurs fails for a folder of the user's own.
func isOurs(plugin string) (bool, error) {
	if _, err := os.Lstat(plugin); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if _, err := os.Stat(filepath.Join(plugin, programFile)); err != nil {
		return false, fmt.Errorf("%s exists, and effort did not put it there: rename it, or use `effort run claude`", plugin)
	}
	return true, nil
}
