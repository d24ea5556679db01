package roster

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ownPlugin is effort's. Its skills set a level, and are no answer to a prompt.
const ownPlugin = "effort"

// manifest is a plugin's own, or its entry in a marketplace.
type manifest struct {
	Name   string
	Source any
	// Skills is a path or a list of them, each to a skill or to a folder of skills.
	Skills any
}

type plugin struct {
	name, root string
	enabled    bool
	entry      manifest
}

func manifestOf(root string) string { return filepath.Join(root, ".claude-plugin", "plugin.json") }

func (w Where) pluginDirs(enabled map[string]any) (skillDirs []skillDir, leftOut []LeftOut) {
	list := filepath.Join(w.ConfigDir, "plugins", "installed_plugins.json")
	plugins, err := w.installedPlugins(list, enabled)
	if err != nil {
		leftOut = append(leftOut, LeftOut{filepath.Base(list), Plugin, list, fmt.Sprintf("plugins named here are not seen: %v", err)})
	}
	for _, p := range append(plugins, pluginsAmong(filepath.Join(w.ConfigDir, "skills"), enabled)...) {
		switch {
		case p.name == ownPlugin:
		case !p.enabled:
			leftOut = append(leftOut, LeftOut{p.name + ":*", Plugin, p.root, "the plugin is not enabled"})
		case !validName(p.name):
			leftOut = append(leftOut, LeftOut{p.name + ":*", Plugin, p.root, "the plugin's name is not a plain one"})
		default:
			skillDirs = append(skillDirs, p.skillDirs()...)
		}
	}
	return skillDirs, leftOut
}

// installedCopy is a plugin as it was installed for the user or for one project.
type installedCopy struct{ InstallPath, Scope, ProjectPath string }

// applies reports whether the client would load the copy in the working directory.
func (w Where) applies(c installedCopy) bool {
	if c.Scope != "project" && c.Scope != "local" {
		return true
	}
	levels, _ := w.levels()
	project, err := filepath.EvalSymlinks(c.ProjectPath)
	return err == nil && (slices.Contains(levels, project) || project == w.Dir)
}

// installedPlugins follows the client's list. The plugin cache is not walked, since it keeps old copies.
func (w Where) installedPlugins(list string, enabled map[string]any) (plugins []plugin, err error) {
	var installed struct {
		Plugins map[string][]installedCopy
	}
	if err := readJSON(list, &installed); err != nil {
		return nil, err
	}
	// A plugin whose entry cannot be read still has its usual folder.
	var known map[string]struct{ InstallLocation string }
	_ = readJSON(filepath.Join(filepath.Dir(list), "known_marketplaces.json"), &known)
	entries := map[string][]manifest{}
	for _, id := range slices.Sorted(maps.Keys(installed.Plugins)) {
		name, market, _ := strings.Cut(id, "@")
		copies := installed.Plugins[id]
		here := slices.IndexFunc(copies, w.applies)
		if here < 0 || copies[here].InstallPath == "" {
			continue
		}
		if _, read := entries[market]; !read && known[market].InstallLocation != "" {
			var file struct{ Plugins []manifest }
			_ = readJSON(filepath.Join(known[market].InstallLocation, ".claude-plugin", "marketplace.json"), &file)
			entries[market] = file.Plugins
		}
		p := plugin{name: name, root: copies[here].InstallPath, enabled: enabled[id] == true}
		if i := slices.IndexFunc(entries[market], func(m manifest) bool { return m.Name == name }); i >= 0 {
			p.entry = entries[market][i]
		}
		plugins = append(plugins, p)
	}
	return plugins, nil
}

// pluginsAmong returns the plugins in the user's folder of skills, which are on unless the settings say otherwise.
func pluginsAmong(dir string, enabled map[string]any) (plugins []plugin) {
	folders, _ := os.ReadDir(dir) // Reading it as a skillDir reports the error.
	for _, folder := range folders {
		if root := filepath.Join(dir, folder.Name()); exists(manifestOf(root)) {
			var own manifest
			_ = readJSON(manifestOf(root), &own)
			name := cmp.Or(own.Name, folder.Name())
			plugins = append(plugins, plugin{name: name, root: root, enabled: enabled[name+"@skills-dir"] != false})
		}
	}
	return plugins
}

func (p plugin) skillDirs() (skillDirs []skillDir) {
	var own manifest
	_ = readJSON(manifestOf(p.root), &own) // A plugin needs none.
	paths := slices.Concat(own.paths(), p.entry.paths())
	// Plugins that share their marketplace's root share its skills folder too, and each names its own part.
	if source, _ := p.entry.Source.(string); source == "" || filepath.Clean(source) != "." || p.entry.Skills == nil {
		paths = append(paths, "skills")
	}
	if len(paths) == 1 && paths[0] == "skills" && !exists(filepath.Join(p.root, "skills")) && exists(filepath.Join(p.root, skillFile)) {
		paths = []string{"."}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		at := skillDir{dir: filepath.Join(p.root, path), source: Plugin, plugin: p.name}
		if exists(filepath.Join(at.dir, skillFile)) {
			if slices.Contains(paths, filepath.Dir(path)) && path != "." {
				continue
			}
			at.dir, at.only, at.isRoot = filepath.Dir(at.dir), filepath.Base(at.dir), path == "."
		}
		skillDirs = append(skillDirs, at)
	}
	return skillDirs
}

// paths leaves out any that leave the plugin.
func (m manifest) paths() (paths []string) {
	listed, isList := m.Skills.([]any)
	if !isList {
		listed = []any{m.Skills}
	}
	for _, each := range listed {
		if path, _ := each.(string); filepath.IsLocal(path) {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
