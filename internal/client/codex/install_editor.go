package codex

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"effort/internal/support/atomicfile"
	"effort/internal/support/settingsfile"
)

var (
	extensionKey = settingsfile.Key{extensionSetting}
	// unsynced lists the settings that an editor keeps from the user's other machines, where our path would name nothing.
	unsynced = settingsfile.Key{"settingsSync.ignoredSettings"}
)

// madeSettings is what an editor's settings start as if there were none, so that an uninstall knows to remove them.
const madeSettings = "// effort made this file.\n{\n}\n"

// pointExtension sets extensionSetting for this machine alone. It replaces another launcher, but no value of the user's own.
func pointExtension(path, value string) error {
	file, settings, err := readEditorSettings(path)
	if err != nil {
		return err
	}
	switch named := textOf(settings.Value(extensionKey)); {
	case named == value:
		return nil
	case named != "" && !isLauncher(named):
		return fmt.Errorf("it sets %s to a program of your own", extensionSetting)
	}
	if settings.Value(unsynced) == nil {
		err = settings.Set(unsynced, "[]")
	}
	if list, ok := settings.Value(unsynced).(*hujson.Array); ok && !slices.ContainsFunc(list.Elements, namesSetting) {
		list.Elements = slices.Insert(list.Elements, 0, hujson.Value{Value: hujson.String(extensionSetting)})
	}
	if err := errors.Join(err, settings.Set(extensionKey, string(hujson.String(value)))); err != nil {
		return err
	}
	if file.Absent {
		note, _, _ := strings.Cut(madeSettings, "{")
		return atomicfile.Write(path, append([]byte(note), settings.Bytes()...))
	}
	return file.Write()
}

// extensionProgram returns the value of extensionSetting. A file that cannot be parsed is an error only if it may have one.
func extensionProgram(path string) (string, error) {
	if text, err := os.ReadFile(path); errors.Is(err, fs.ErrNotExist) || err == nil && !bytes.Contains(text, []byte(extensionSetting)) {
		return "", nil
	}
	_, settings, err := readEditorSettings(path)
	if err != nil {
		return "", err
	}
	return textOf(settings.Value(extensionKey)), nil
}

// restoreExtension undoes pointExtension, and returns the launcher that the setting named, if it named one.
func restoreExtension(path string) (launcher string, err error) {
	if launcher, err = extensionProgram(path); !isLauncher(launcher) {
		return "", err
	}
	file, settings, err := readEditorSettings(path)
	if err != nil {
		return "", err
	}
	settings.Remove(extensionKey)
	if list, ok := settings.Value(unsynced).(*hujson.Array); ok {
		if list.Elements = slices.DeleteFunc(list.Elements, namesSetting); len(list.Elements) == 0 {
			settings.Remove(unsynced)
		}
	}
	if string(settings.Bytes()) == madeSettings {
		return launcher, atomicfile.Remove(path)
	}
	return launcher, file.Write()
}

func readEditorSettings(path string) (*settingsfile.File, *settingsfile.JSON, error) {
	file, err := settingsfile.Read(path)
	if err != nil {
		return nil, nil, err
	}
	settings, _ := file.Document.(*settingsfile.JSON)
	return file, settings, nil
}

func namesSetting(v hujson.Value) bool { return textOf(v.Value) == extensionSetting }

// textOf is empty for any value but a string.
func textOf(value hujson.ValueTrimmed) string {
	if literal, ok := value.(hujson.Literal); ok && literal.Kind() == '"' {
		return literal.String()
	}
	return ""
}
