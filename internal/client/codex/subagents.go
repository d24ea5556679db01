package codex

import (
	"cmp"
	"path/filepath"
	"strings"

	"effort/internal/client/launch"
	"effort/internal/router/level"
)

// readRoles returns what the settings name for all subagents, and what each role's own file does.
// Codex reports a broken file itself.
func readRoles(settings configValues, dir string) []launch.Definition {
	home, agents := configDir(), settings.table("agents")
	roles := []launch.Definition{{Level: level.FromWire(agents["default_subagent_reasoning_effort"]), Model: agents["default_subagent_model"]}}
	add := func(name, path string) {
		role, _ := readConfigFile(path)
		roles = append(roles, launch.Definition{Type: cmp.Or(role["name"], name), Level: level.FromWire(role[effortKey]), Model: role["model"]})
	}
	for key, path := range agents {
		if name, found := strings.CutSuffix(key, ".config_file"); found && filepath.IsAbs(path) {
			add(name, path)
		} else if found {
			add(name, filepath.Join(home, path))
		}
	}
	folders := []string{home}
	for _, ancestor := range launch.Ancestors(dir) {
		folders = append(folders, filepath.Join(ancestor, ".codex"))
	}
	for _, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join(folder, "agents", "*.toml"))
		for _, path := range paths {
			add(strings.TrimSuffix(filepath.Base(path), ".toml"), path)
		}
	}
	return roles
}
