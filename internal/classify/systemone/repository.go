package systemone

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"effort/internal/support/redact"
)

const (
	maxRepositoryFileBytes = 16 << 10
	manifestChars          = 300
	maxManifests           = 2
)

var (
	readmes   = []string{"readme.md", "readme.rst", "readme.txt", "readme"}
	manifests = []string{"go.mod", "package.json", "cargo.toml", "pyproject.toml", "pom.xml", "build.gradle", "gemfile", "composer.json", "cmakelists.txt"}
)

// Project implements classify.BackgroundReader. A folder outside any repository has no name.
func (c *Classifier) Project(dir string) string {
	root := repositoryRoot(dir)
	if root == "" {
		return ""
	}
	gitDir := filepath.Join(root, ".git")
	if pointer, is := strings.CutPrefix(readStart(gitDir), "gitdir:"); is {
		gitDir = resolve(root, pointer)
	}
	if common := readStart(filepath.Join(gitDir, "commondir")); common != "" {
		gitDir = resolve(gitDir, common)
	}
	// A submodule is part of the project that holds it.
	if outer, _, nested := strings.Cut(gitDir, filepath.FromSlash("/.git/modules/")); nested {
		gitDir = filepath.Join(outer, ".git")
	}
	return realPath(gitDir)
}

func resolve(base, path string) string {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func repositoryRoot(dir string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	for dir = realPath(dir); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// summary describes the project that holds dir, from the nearest folder of it that has a README or a manifest.
func (c *Classifier) summary(dir string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	if known, found := c.summaries.Get(dir); found {
		return known
	}
	root, folder := repositoryRoot(dir), realPath(dir)
	text := summarise(folder)
	for text == "" && root != "" && len(folder) > len(root) {
		folder = filepath.Dir(folder)
		text = summarise(folder)
	}
	c.summaries.Add(dir, text)
	return text
}

func summarise(folder string) string {
	entries, _ := os.ReadDir(folder) // a folder that cannot be read has no summary
	var parts []string
	add := func(names []string, most, chars int) {
		for _, entry := range entries {
			if most == 0 || !slices.Contains(names, strings.ToLower(entry.Name())) {
				continue
			}
			// A file that tries to steer is left out, or it would hold every turn in its repository.
			if text := strings.TrimSpace(readStart(filepath.Join(folder, entry.Name()))); text != "" && !steers(text) {
				parts, most = append(parts, entry.Name()+": "+redact.Excerpt(text, chars)), most-1
			}
		}
	}
	add(readmes, 1, summaryChars-maxManifests*manifestChars)
	add(manifests, maxManifests, manifestChars)
	return redact.Cut(strings.Join(parts, "\n"), summaryChars)
}

// readStart reads only a regular file: a repository could link its README to any file of the user's.
func readStart(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxRepositoryFileBytes)) // part of a file will do
	return string(text)
}
