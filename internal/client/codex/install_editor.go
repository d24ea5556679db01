package codex

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"effort/internal/support/atomicfile"
)

// unsynced lists the settings that an editor keeps from the user's other machines, where our path would name nothing.
const unsynced = "settingsSync.ignoredSettings"

const byteOrderMark = "\ufeff"

// editorSettings is a settings.json with its comments and spacing.
type editorSettings struct {
	path string
	// prefix is a byte order mark, or empty.
	prefix   string
	document hujson.Value
	object   *hujson.Object
	newline  string
}

// pointExtension sets extensionSetting for this machine alone. It replaces another launcher, but no value of the user's own.
func pointExtension(path, value string) error {
	s, err := readEditorSettings(path)
	if err != nil {
		return err
	}
	switch named := textOf(s.get(extensionSetting)); {
	case named == value:
		return nil
	case named != "" && !isLauncher(named):
		return fmt.Errorf("it sets %s to a program of your own", extensionSetting)
	}
	s.remove(extensionSetting)
	if s.get(unsynced) == nil {
		s.add(unsynced, &hujson.Array{})
	}
	if list, ok := s.get(unsynced).(*hujson.Array); ok && !slices.ContainsFunc(list.Elements, holds(extensionSetting)) {
		list.Elements = slices.Insert(list.Elements, 0, hujson.Value{Value: hujson.String(extensionSetting)})
	}
	s.add(extensionSetting, hujson.String(value))
	return s.write()
}

// extensionProgram returns the value of extensionSetting. A file that cannot be parsed is an error only if it may have one.
func extensionProgram(path string) (string, error) {
	if text, err := os.ReadFile(path); errors.Is(err, fs.ErrNotExist) || err == nil && !bytes.Contains(text, []byte(extensionSetting)) {
		return "", nil
	}
	s, err := readEditorSettings(path)
	if err != nil {
		return "", err
	}
	return textOf(s.get(extensionSetting)), nil
}

// restoreExtension undoes pointExtension, and returns the launcher that the setting named, if it named one.
func restoreExtension(path string) (launcher string, err error) {
	if launcher, err = extensionProgram(path); !isLauncher(launcher) {
		return "", err
	}
	s, err := readEditorSettings(path)
	if err != nil {
		return "", err
	}
	s.remove(extensionSetting)
	if list, ok := s.get(unsynced).(*hujson.Array); ok {
		if list.Elements = slices.DeleteFunc(list.Elements, holds(extensionSetting)); len(list.Elements) == 0 {
			s.remove(unsynced)
		}
	}
	if err := s.write(); err != nil {
		return "", err
	}
	return launcher, nil
}

func holds(text string) func(hujson.Value) bool {
	return func(v hujson.Value) bool { return textOf(v.Value) == text }
}

func readEditorSettings(path string) (*editorSettings, error) {
	// Settings are often a link into a repository of dotfiles.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s := &editorSettings{path: path, newline: "\n"}
	if rest, marked := bytes.CutPrefix(text, []byte(byteOrderMark)); marked {
		s.prefix, text = byteOrderMark, rest
	}
	if bytes.Contains(text, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{\n}\n")
	}
	if s.document, err = hujson.Parse(text); err != nil {
		return nil, fmt.Errorf("it cannot be parsed (%w)", err)
	}
	if s.object, _ = s.document.Value.(*hujson.Object); s.object == nil {
		return nil, errors.New("it holds no JSON object")
	}
	return s, nil
}

func (s *editorSettings) index(key string) int {
	return slices.IndexFunc(s.object.Members, func(m hujson.ObjectMember) bool { return holds(key)(m.Name) })
}

func (s *editorSettings) get(key string) hujson.ValueTrimmed {
	if i := s.index(key); i >= 0 {
		return s.object.Members[i].Value.Value
	}
	return nil
}

// textOf is empty for any value but a string.
func textOf(value hujson.ValueTrimmed) string {
	if literal, ok := value.(hujson.Literal); ok && literal.Kind() == '"' {
		return literal.String()
	}
	return ""
}

// add puts the member first, where it changes no line of the user's.
func (s *editorSettings) add(key string, value hujson.ValueTrimmed) {
	s.object.Members = slices.Insert(s.object.Members, 0, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(s.newline + "    "), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	})
}

// remove keeps any comment above the member.
func (s *editorSettings) remove(key string) {
	i := s.index(key)
	if i < 0 {
		return
	}
	above := s.object.Members[i].Name.BeforeExtra
	s.object.Members = slices.Delete(s.object.Members, i, i+1)
	next := &s.object.AfterExtra
	if i < len(s.object.Members) {
		next = &s.object.Members[i].Name.BeforeExtra
	}
	if len(bytes.TrimSpace(above)) > 0 {
		*next = slices.Concat(above, *next)
	}
}

func (s *editorSettings) write() error {
	return atomicfile.Write(s.path, append([]byte(s.prefix), s.document.Pack()...))
}
