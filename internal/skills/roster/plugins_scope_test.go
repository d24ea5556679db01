package roster

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"effort/internal/testkit/scratch"
)

func TestAPluginsCopyIsTheFirstThatAppliesHere(t *testing.T) {
	scratch.Project(t, map[string]string{"project/src/a": "", "blog/a": "", "wiki/a": ""})
	home := os.Getenv("HOME")
	list := fmt.Sprintf(`{"plugins": {"lint@x": [{"scope": "local", "projectPath": %q, "installPath": "blog"},
		{"scope": "project", "projectPath": %q, "installPath": "project"}, {"scope": "user", "installPath": "user"}]}}`,
		filepath.Join(home, "blog"), filepath.Join(home, "project"))
	if err := os.WriteFile("list.json", []byte(list), 0o600); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{"blog": "blog", "project/src": "project", "wiki": "user"} {
		got, err := Where{Home: home, Dir: filepath.Join(home, dir)}.installedPlugins("list.json", nil)
		if err != nil || len(got) != 1 || got[0].root != want {
			t.Errorf("in %s: got %v, %v, want the copy %s", dir, got, err, want)
		}
	}
}
