package launch

import (
	"os"
	"path/filepath"
	"testing"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

func TestADefinitionNamesItsOwnTypeOrAnUnknownOneAtItsLevel(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a.md":     "\ufeff---\r\nname: Scout\r\neffort: \"High\" # always\r\n---\r\nmodel: not this one",
		"plain.md": "---\nmodel: opus\n---\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		at   level.Level
		want step.Task
	}{
		{level.High, step.Task{Type: "plugin:scout", NamesLevel: true}},
		{level.High, step.Task{Type: "plain", NamesModel: true}},
		{level.High, step.Task{Type: "Explore"}},
		{level.High, step.Task{NamesLevel: true}},
		{level.Medium, step.Task{}},
	} {
		st := step.Step{Loop: step.Subagent, Kind: step.Prompt, ClientLevel: c.at, Task: step.Task{Type: c.want.Type}}
		MarkNamed(&st, func() []Definition { return ReadDefinitions("effort", dir, filepath.Join(dir, "absent")) })
		if st.Task != c.want {
			t.Errorf("at %s: got %+v, want %+v", c.at, st.Task, c.want)
		}
	}
}
