package codex

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEditorSettingsAreRestoredByteForByte(t *testing.T) {
	const launcher = `/it's "here"/effort/codex`
	for _, before := range []string{
		"{}", "{\n}\n", `{"a":1}`,
		"\ufeff// mine\r\n{\r\n\t// size\r\n\t\"a\": 1, /* why */\r\n}\r\n",
		"{ // beside\n  \"settingsSync.ignoredSettings\": [\n    \"a\",\n  ],\n  \"url\": \"http://localhost\"\n}",
		"{\n  // \"chatgpt.cliExecutable\": \"old\"\n}",
	} {
		dir := t.TempDir()
		path, link := filepath.Join(dir, "settings.json"), filepath.Join(dir, "link")
		must(t, os.WriteFile(path, []byte(before), 0o600))
		must(t, os.Symlink(path, link))
		must(t, pointExtension(link, launcher))
		must(t, pointExtension(link, launcher))
		_, s, err := readEditorSettings(path)
		must(t, err)
		if s.Value(extensionKey) == nil || s.Value(unsynced) == nil {
			t.Errorf("%q became %s", before, s.Bytes())
		}
		removed, err := restoreExtension(link)
		if after, _ := os.ReadFile(path); err != nil || removed != launcher || string(after) != before {
			t.Errorf("%q became %q: %v", before, after, err)
		}
	}
}

func TestEditorSettingsThatAreNotOursToChange(t *testing.T) {
	for _, before := range []string{`{"a": 1 "b": 2}`, "[]", `{"chatgpt.cliExecutable": "/mine"}`} {
		path := filepath.Join(t.TempDir(), "settings.json")
		must(t, os.WriteFile(path, []byte(before), 0o600))
		err := pointExtension(path, "/ours")
		removed, _ := restoreExtension(path)
		if after, _ := os.ReadFile(path); err == nil || removed != "" || string(after) != before {
			t.Errorf("%q became %q: %v", before, after, err)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
