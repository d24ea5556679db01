package transcript

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Env is the user's home folder and environment.
type Env struct {
	Home   string
	Getenv func(string) string
}

// Path returns the path in a variable, where ~ is the home folder, or else the joined fallback.
func (e Env) Path(variable string, fallback ...string) string {
	value := strings.TrimSpace(e.Getenv(variable))
	if rest, found := strings.CutPrefix(value, "~"); found && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(e.Home, rest)
	}
	return filepath.Clean(cmp.Or(value, filepath.Join(fallback...)))
}

// Existing returns the paths that exist.
func Existing(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Stat(path)
		return os.IsNotExist(err)
	})
}

// File is a file that may hold a transcript.
type File struct {
	Path string
	Size int64
}

// List returns the named files, whatever they are called, and the likely transcripts under the named folders.
// The largest come first, so that a request is read from the fuller of two copies, but subagents' files come
// last, as they may copy their parents'. A path that does not exist is an error.
// A folder that cannot be read is listed as a file, so that reading it reports the cause.
func List(paths ...string) ([]File, error) {
	found := listing{visited: map[string]bool{}}
	for _, path := range paths {
		info, err := os.Stat(path)
		if os.IsNotExist(err) {
			return nil, err
		}
		found.add(filepath.Clean(path), info)
	}
	slices.SortFunc(found.files, func(a, b File) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(b.Size, a.Size), cmp.Compare(a.Path, b.Path))
	})
	return slices.Compact(found.files), nil
}

func (f File) rank() int {
	if strings.HasPrefix(filepath.Base(f.Path), "agent-") {
		return 1
	}
	return 0
}

type listing struct {
	files []File
	// visited holds real paths of folders, because links can form a loop.
	visited map[string]bool
}

func (l *listing) add(path string, info fs.FileInfo) {
	switch {
	case info == nil:
		l.files = append(l.files, File{Path: path})
	case info.IsDir():
		l.walk(path)
	default:
		l.files = append(l.files, File{path, info.Size()})
	}
}

func (l *listing) walk(folder string) {
	target, _ := filepath.EvalSymlinks(folder)
	if target = cmp.Or(target, folder); l.visited[target] {
		return
	}
	l.visited[target] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		l.add(folder, nil)
	}
	for _, entry := range entries {
		if name := entry.Name(); name == ".git" || name == "node_modules" || entry.Type().IsRegular() && !isLikely(name) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Mode().IsRegular() && isLikely(entry.Name())) {
			l.add(path, info)
		}
	}
}

// isLikely spares a folder's other files from being opened. The content decides the format.
func isLikely(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, ".jsonl") ||
		strings.HasPrefix(name, "session-") && strings.Contains(name, ".json") ||
		slices.Contains([]string{".ndjson", ".xz", ".gz", ".zst", ".db"}, filepath.Ext(name))
}
