package roster

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const maxLevels = 24

// Where says whose skills are wanted.
type Where struct {
	// ConfigDir is Claude Code's, Home the user's, and Dir the client's working directory.
	ConfigDir, Home, Dir string
	// Only names one folder of skills, in place of all the others.
	Only string
}

// skillDir is a folder of skills.
type skillDir struct {
	dir    string
	source Source
	plugin string
	// within, when set, is the folder that no link may leave.
	within string
	// only, when set, names the one folder in dir that counts. If that is its plugin's root, the front matter names the skill.
	only   string
	isRoot bool
	// overrides is settings.SkillOverrides, where it applies.
	overrides map[string]any
}

// skillDirs returns the folders to read, the one that wins a name first.
func (w Where) skillDirs() (skillDirs []skillDir, leftOut []LeftOut) {
	if w.Only != "" {
		return []skillDir{{dir: w.Only, source: Folder}}, nil
	}
	levels, repository := w.levels()
	settings, leftOut := w.settings(levels)
	skillDirs = []skillDir{{dir: filepath.Join(w.ConfigDir, "skills"), source: User, overrides: settings.SkillOverrides}}
	for _, level := range levels {
		skillDirs = append(skillDirs, skillDir{dir: filepath.Join(level, ".claude", "skills"), source: Project, within: cmp.Or(repository, level), overrides: settings.SkillOverrides})
	}
	plugins, unseen := w.pluginDirs(settings.EnabledPlugins)
	return append(skillDirs, plugins...), append(leftOut, unseen...)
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

// settings are the client's, as far as they bear on skills.
type settings struct {
	EnabledPlugins map[string]any
	// SkillOverrides says by name how the user's and the project's skills are listed.
	SkillOverrides map[string]any
}

// settings reads each file over the one before it.
func (w Where) settings(levels []string) (s settings, leftOut []LeftOut) {
	folders := []string{w.ConfigDir}
	for _, level := range slices.Backward(levels) {
		folders = append(folders, filepath.Join(level, ".claude"))
	}
	for _, folder := range folders {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			if err := readJSON(filepath.Join(folder, name), &s); err != nil {
				leftOut = append(leftOut, LeftOut{name, Plugin, filepath.Join(folder, name), fmt.Sprintf("what it says of plugins and skills is not seen: %v", err)})
			}
		}
	}
	return s, leftOut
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
