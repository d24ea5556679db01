package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ProjectFile is the name of the file in which a project checks its policy in.
const ProjectFile = ".effort.toml"

// project is a project's file, less what may not count. The zero value stands for none.
type project struct {
	path     string
	text     []byte
	entries  []Value
	warnings []string
}

// In returns the settings for work in a folder: these, with that folder's project in place of their own.
// It returns c itself if the two are the same, and does not read the user's file again.
func (c *Config) In(dir string) (*Config, error) {
	if _, err := os.Stat(dir); err != nil || !filepath.IsAbs(dir) {
		return c, nil //nolint:nilerr // A folder that is not on this machine says nothing.
	}
	p := readProject(dir)
	if p.path == c.project.path && bytes.Equal(p.text, c.project.text) {
		return c, nil
	}
	in := c.input
	in.Dir = dir
	return loadSkippingOthersMistakes(in, c.file, p)
}

// findProjectFile returns the nearest one from a folder up to its git root. Outside a repository, only the folder's
// own counts: anyone may have left one further up.
func findProjectFile(dir string) string {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return ""
	}
	var nearest string
	for at := dir; ; at = filepath.Dir(at) {
		path := filepath.Join(at, ProjectFile)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && nearest == "" {
			nearest = path
		}
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil || filepath.Dir(nearest) == dir {
			return nearest
		}
		if at == filepath.Dir(at) {
			return ""
		}
	}
}

func readProject(dir string) (p project) {
	if dir == "" {
		return p
	}
	if p.path = findProjectFile(dir); p.path == "" {
		return p
	}
	file, err := readFile(p.path)
	if mistake, is := errors.AsType[*Error](err); is {
		p.warnings = []string{fmt.Sprintf("the project's file is ignored: %v", mistake)}
		return p
	}
	p.text = file.text
	entries, _ := file.root.Entries() // A file is a table.
	ignored := map[string]bool{}
	for _, entry := range entries {
		if slices.Contains(policyKeys, normalKey(entry.Name)) {
			p.entries = append(p.entries, entry)
		} else if len(ignored) < mostNamed {
			ignored[dotted(entry.path)] = true
		}
	}
	if len(ignored) > 0 {
		p.warnings = []string{notPolicy(strings.Join(slices.Sorted(maps.Keys(ignored)), ", "), p.path)}
	}
	return p
}

// mostNamed bounds the warning about a file that was never meant for us.
const mostNamed = 20

// entryWith returns the place of the entry that holds a mistake, or -1.
func (p project) entryWith(mistake *Error) int {
	if !p.gave(mistake.Origin) {
		return -1
	}
	return slices.IndexFunc(p.entries, func(entry Value) bool {
		return entry.Origin == mistake.Origin || strings.HasPrefix(mistake.Key, dotted(entry.path)+".")
	})
}

func (p project) gave(origin Origin) bool { return origin.Source == FromFile && origin.Name == p.path }
