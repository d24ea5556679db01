package launch

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

// PlainJSON removes the comments and trailing commas that clients allow in their settings. Faulty text stays as it is.
func PlainJSON(text []byte) []byte {
	// A comment on the last line needs its line end.
	plain, _ := hujson.Minimize(append(bytes.TrimPrefix(text, []byte("\ufeff")), '\n'))
	return plain
}

// ParseJSON reads settings by PlainJSON.
func ParseJSON(text []byte) gjson.Result { return gjson.ParseBytes(PlainJSON(text)) }

// Layers are a client's settings, weakest first.
type Layers []gjson.Result

// ReadLayers skips what it cannot read: the client reports its own faulty settings.
func ReadLayers(parse func([]byte) gjson.Result, paths ...string) Layers {
	var all Layers
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil {
			all = append(all, parse(text))
		}
	}
	return all
}

// Get returns a setting from the strongest layer that has it.
func (l Layers) Get(path string) (value gjson.Result) {
	for _, layer := range l {
		if found := layer.Get(path); found.Exists() {
			value = found
		}
	}
	return value
}

// InHome returns a path in the user's home folder.
func InHome(names ...string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, filepath.Join(names...))
}

// Ancestors returns a folder and those above it, nearest first.
func Ancestors(dir string) []string {
	dir, _ = filepath.Abs(dir)
	dirs := []string{dir}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}
