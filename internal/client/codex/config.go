package codex

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"effort/internal/client/launch"
)

const (
	baseKey   = "openai_base_url"
	effortKey = "model_reasoning_effort"
)

// configValues maps dotted keys to their values as text.
type configValues map[string]string

func (s configValues) add(key string, value any) {
	table, ok := value.(map[string]any)
	if !ok {
		s[key] = fmt.Sprint(value)
	}
	for name, member := range table {
		s.add(strings.TrimPrefix(key+"."+name, "."), member)
	}
}

// with returns the settings under a stronger layer.
func (s configValues) with(layer configValues) configValues {
	merged := configValues{}
	maps.Copy(merged, s)
	maps.Copy(merged, layer)
	return merged
}

func (s configValues) table(name string) configValues {
	members := configValues{}
	for key, value := range s {
		if member, ok := strings.CutPrefix(key, name+"."); ok {
			members[member] = value
		}
	}
	return members
}

func (s configValues) hasTable(name string) bool { return len(s.table(name)) > 0 }

// configDir returns the folder of Codex's own files.
func configDir() string {
	home, _ := filepath.Abs(cmp.Or(os.Getenv("CODEX_HOME"), launch.InHome(".codex")))
	return home
}

// readConfig layers Codex's files as it does: the machine's, the user's, a profile and the project's.
func readConfig(line commandLine) (configValues, error) {
	home := configDir()
	paths := []string{"/etc/codex/config.toml"}
	if !line.ignoresConfig {
		paths = append(paths, userConfig())
	}
	if line.profile != "" {
		paths = append(paths, filepath.Join(home, line.profile+".config.toml"))
	}
	settings := configValues{}
	for _, path := range paths {
		layer, err := readConfigFile(path)
		if err != nil {
			return nil, err
		}
		settings = settings.with(layer)
	}
	// Older versions keep profiles as tables.
	if profile := cmp.Or(line.profile, line.overrides["profile"], settings["profile"]); profile != "" {
		settings = settings.with(settings.table("profiles." + profile))
	}
	if effort := projectEffort(settings, line.dir, home); effort != "" {
		settings[effortKey] = effort
	}
	return settings, nil
}

// projectEffort returns the level in the nearest .codex folder of a trusted project. Nothing else is taken
// from there: a repository must not choose where credentials go.
func projectEffort(settings configValues, dir, home string) string {
	var effort string
	for _, dir := range trustedFolders(settings, dir) {
		if folder := filepath.Join(dir, ".codex"); folder != home {
			// Codex reports a broken project file itself.
			layer, _ := readConfigFile(filepath.Join(folder, "config.toml"))
			effort = cmp.Or(effort, layer[effortKey])
		}
	}
	return effort
}

// trustedFolders returns those from dir up to the one of its project that the user trusts, or nil if there is none.
func trustedFolders(settings configValues, dir string) (folders []string) {
	for _, dir := range launch.Ancestors(dir) {
		if folders = append(folders, dir); settings["projects."+dir+".trust_level"] == "trusted" {
			return folders
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			break
		}
	}
	return nil
}

func readConfigFile(path string) (configValues, error) {
	settings := configValues{}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return settings, nil
	} else if err != nil {
		return nil, err
	}
	var document map[string]any
	if err := toml.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &document); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	settings.add("", document)
	return settings, nil
}
