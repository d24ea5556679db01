// Package install makes a client routed whenever it starts, and undoes that.
package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"effort/adapters"
)

// programFile tells the mod which program to start, and marks the folder as ours.
const programFile = "program.txt"

// ClaudePlugin returns the folder of the installed plugin. Claude Code loads a plugin from among the user's
// skills without any entry in its settings, so there is nothing to restore afterwards.
func ClaudePlugin(configDir string) string { return filepath.Join(configDir, "skills", "effort") }

// Claude installs the plugin, or replaces an earlier copy.
func Claude(configDir, program string) error {
	plugin := ClaudePlugin(configDir)
	if _, err := isOurs(plugin); err != nil {
		return err
	}
	err := os.RemoveAll(plugin)
	if err == nil {
		err = os.MkdirAll(plugin, 0o700)
	}
	if err == nil {
		// The mark comes first, so that a copy that was cut short can be replaced.
		err = os.WriteFile(filepath.Join(plugin, programFile), []byte(program), 0o600)
	}
	if err == nil {
		err = os.CopyFS(plugin, adapters.Claude())
	}
	if err != nil {
		return fmt.Errorf("%w: make %s writable, or use `effort run claude`", err, filepath.Dir(plugin))
	}
	return nil
}

// RemoveClaude reports whether there was a plugin to remove.
func RemoveClaude(configDir string) (removed bool, err error) {
	plugin := ClaudePlugin(configDir)
	if ours, _ := isOurs(plugin); !ours {
		return false, nil
	}
	if err := os.RemoveAll(plugin); err != nil {
		return false, fmt.Errorf("%w: remove %s by hand", err, plugin)
	}
	skills := filepath.Dir(plugin)
	if info, err := os.Lstat(skills); err == nil && info.IsDir() {
		_ = os.Remove(skills) // fails unless it is empty
	}
	return true, nil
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
