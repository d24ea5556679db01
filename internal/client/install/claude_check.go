package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"effort/adapters"
)

// FromMarketplace reports whether Claude Code has installed a copy of its own.
func FromMarketplace(configDir string) bool {
	list, _ := os.ReadFile(filepath.Join(configDir, "plugins", "installed_plugins.json")) // absent without plugins
	return bytes.Contains(list, []byte(`"effort@effort"`))
}

// CheckClaude reports whether the plugin is installed, and why it has to be installed again.
func CheckClaude(configDir string) (installed bool, err error) {
	plugin := ClaudePlugin(configDir)
	if ours, _ := isOurs(plugin); !ours {
		return false, nil
	}
	program, _ := os.ReadFile(filepath.Join(plugin, programFile))
	if _, err := exec.LookPath(string(program)); err != nil {
		return true, fmt.Errorf("it starts %s, which is gone", program)
	}
	return true, fs.WalkDir(adapters.Claude(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		want, _ := fs.ReadFile(adapters.Claude(), name)
		if got, _ := os.ReadFile(filepath.Join(plugin, name)); !bytes.Equal(got, want) {
			return errors.New("it is from another version of effort")
		}
		return nil
	})
}
