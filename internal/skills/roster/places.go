package roster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxLevels = 24
	// ownPlugin is effort's. Its skills set a level, and are no answer to a prompt.
	ownPlugin = "effort"
)

// Where says whose skills are wanted.
type Where struct {
	// ConfigDir is Claude Code's, Home the user's, and Dir the client's working directory.
	ConfigDir, Home, Dir string
	// Only names one folder of skills, in place of all the others.
	Only string
}

// place is a folder of skills.
type place struct {
	dir    string
	source Source
	plugin string
	// within, when set, is the folder that no link may leave.
	within string
}

// places returns the folders to read, the one that wins a name first.
func (w Where) places() (places []place, leftOut []LeftOut) {
	if w.Only != "" {
		return []place{{dir: w.Only, source: Folder}}, nil
	}
	levels, repository := w.levels()
	for _, level := range levels {
		within := repository
		if within == "" {
			within = level
		}
		places = append(places, place{dir: filepath.Join(level, ".claude", "skills"), source: Project, within: within})
	}
	places = append(places, place{dir: filepath.Join(w.ConfigDir, "skills"), source: User})
	plugins, leftOut := w.plugins(levels)
	return append(places, plugins...), leftOut
}

// levels returns the folders from the working directory up to the git root, and that root if there is one.
// The home folder is never among them: its .claude is the user's own.
func (w Where) levels() (levels []string, repository string) {
	dir, err := filepath.EvalSymlinks(w.Dir)
	if err != nil || w.Dir == "" {
		return nil, ""
	}
	home, _ := filepath.EvalSymlinks(w.Home)
	for len(levels) < maxLevels && dir != home {
		levels = append(levels, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return levels, dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return levels, ""
}

// plugins follows the list of installed ones. The plugin cache is not walked, since it keeps old copies.
func (w Where) plugins(levels []string) (places []place, leftOut []LeftOut) {
	read := func(path string, into any) {
		if err := readJSON(path, into); err != nil {
			leftOut = append(leftOut, LeftOut{filepath.Base(path), Plugin, path, fmt.Sprintf("plugins named here are not seen: %v", err)})
		}
	}
	var installed struct {
		Plugins map[string][]struct{ InstallPath string }
	}
	read(filepath.Join(w.ConfigDir, "plugins", "installed_plugins.json"), &installed)
	if len(installed.Plugins) == 0 {
		return nil, leftOut
	}

	// Each file overwrites the entries that it names.
	var settings struct{ EnabledPlugins map[string]any }
	folders := []string{w.ConfigDir}
	for _, level := range slices.Backward(levels) {
		folders = append(folders, filepath.Join(level, ".claude"))
	}
	for _, folder := range folders {
		read(filepath.Join(folder, "settings.json"), &settings)
		read(filepath.Join(folder, "settings.local.json"), &settings)
	}

	for _, id := range slices.Sorted(maps.Keys(installed.Plugins)) {
		name, _, _ := strings.Cut(id, "@")
		copies := installed.Plugins[id]
		if len(copies) == 0 || copies[0].InstallPath == "" || name == ownPlugin {
			continue
		}
		dir := filepath.Join(copies[0].InstallPath, "skills")
		switch {
		case settings.EnabledPlugins[id] != true:
			leftOut = append(leftOut, LeftOut{name + ":*", Plugin, dir, "the plugin is not enabled"})
		case !validName.MatchString(name):
			leftOut = append(leftOut, LeftOut{name + ":*", Plugin, dir, "the plugin's name is not a plain one"})
		default:
			places = append(places, place{dir: dir, source: Plugin, plugin: name})
		}
	}
	return places, leftOut
}

// readJSON takes a missing or empty file for one that says nothing.
func readJSON(path string, into any) error {
	text, err := readFile(path)
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || len(text) == 0:
		return err
	case json.Unmarshal(text, into) != nil:
		return errors.New("it is not the JSON that Claude Code writes: correct it")
	}
	return nil
}
