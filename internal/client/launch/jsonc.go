package launch

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tidwall/gjson"
)

const jsonString = `"(?:[^"\\]|\\.)*"`

var (
	comments       = regexp.MustCompile(`(` + jsonString + `)|//[^\n]*|(?s:/\*.*?\*/)`)
	trailingCommas = regexp.MustCompile(`(` + jsonString + `)|,(\s*[}\]])`)
)

// plainJSON removes the comments and trailing commas that clients allow in their settings.
func plainJSON(text []byte) []byte {
	text = comments.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("$1"))
	return trailingCommas.ReplaceAll(text, []byte("$1$2"))
}

// layers are a client's settings, weakest first.
type layers []gjson.Result

// readLayers skips what it cannot read: the client reports its own faulty settings.
func readLayers(paths ...string) layers {
	var all layers
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil {
			all = append(all, gjson.ParseBytes(plainJSON(text)))
		}
	}
	return all
}

func (l layers) get(path string) (value gjson.Result) {
	for _, layer := range l {
		if found := layer.Get(path); found.Exists() {
			value = found
		}
	}
	return value
}

// ancestors returns a folder and those above it, nearest first.
func ancestors(dir string) []string {
	dir, _ = filepath.Abs(dir)
	dirs := []string{dir}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}
