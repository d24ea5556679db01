package transcript

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Place is a file or folder where a client keeps its transcripts. It need not exist.
type Place struct {
	Client string `json:"client"`
	Path   string `json:"path"`
}

// Places returns where each client would write, given the user's home folder and environment.
func Places(home string, getenv func(string) string) []Place {
	var places []Place
	add := func(client string, path ...string) { places = append(places, Place{client, filepath.Join(path...)}) }
	folder := func(variable string, fallback ...string) string {
		value := strings.TrimSpace(getenv(variable))
		if rest, found := strings.CutPrefix(value, "~"); found && (rest == "" || os.IsPathSeparator(rest[0])) {
			return filepath.Join(home, rest)
		}
		return cmp.Or(value, filepath.Join(fallback...))
	}

	add(Claude, folder("CLAUDE_CONFIG_DIR", home, ".claude"), "projects")
	if getenv("CLAUDE_CONFIG_DIR") == "" {
		add(Claude, folder("XDG_CONFIG_HOME", home, ".config"), "claude", "projects")
	}
	add(Codex, folder("CODEX_HOME", home, ".codex"), "sessions")
	add(Codex, folder("CODEX_HOME", home, ".codex"), "archived_sessions")
	add(Pi, folder("PI_CODING_AGENT_SESSION_DIR", folder("PI_CODING_AGENT_DIR", home, ".pi", "agent"), "sessions"))
	add(Gemini, folder("GEMINI_CLI_HOME", home), ".gemini", "tmp")
	data := filepath.Join(folder("XDG_DATA_HOME", home, ".local", "share"), "opencode")
	if database := folder("OPENCODE_DB", "opencode.db"); filepath.IsAbs(database) {
		add(Opencode, database)
	} else {
		add(Opencode, data, database)
	}
	// A build from outside the release channels names its database for its own.
	entries, _ := os.ReadDir(data)
	for _, entry := range entries {
		if forChannel, _ := filepath.Match("opencode-*.db", entry.Name()); forChannel && getenv("OPENCODE_DB") == "" {
			add(Opencode, data, entry.Name())
		}
	}
	return places
}

// Existing returns the paths of the places that exist.
func Existing(places []Place) (paths []string) {
	for _, place := range places {
		if _, err := os.Stat(place.Path); !os.IsNotExist(err) {
			paths = append(paths, place.Path)
		}
	}
	return paths
}

// File is a file that may hold a transcript.
type File struct {
	Path string
	Size int64
}

// List returns the named files, whatever they are called, and the likely transcripts under the named folders.
// The largest come first, so that a request is read from the fuller of two copies. A path that does not exist
// is an error. A folder that cannot be read is listed as a file, so that reading it reports the cause.
func List(paths ...string) ([]File, error) {
	found := listing{visited: map[string]bool{}}
	for _, path := range paths {
		info, err := os.Stat(path)
		if os.IsNotExist(err) {
			return nil, err
		}
		found.add(filepath.Clean(path), info)
	}
	slices.SortFunc(found.files, func(a, b File) int { return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(a.Path, b.Path)) })
	return slices.Compact(found.files), nil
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
