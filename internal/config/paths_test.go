package config

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAConfigThatARepositoryShipsIsNotTheUsersOwn(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{"repo/.git", "repo/sub", "repo/shipped", "own"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, dir, fileName), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	homes := map[string]bool{".": true, "../shipped": true, filepath.Join(root, "repo/shipped"): true, filepath.Join(root, "own"): false}
	if link := filepath.Join(root, "link"); os.Symlink(filepath.Join(root, "repo/shipped"), link) == nil {
		homes[link] = true
	}
	t.Chdir(filepath.Join(root, "repo/sub"))
	for home, want := range homes {
		t.Setenv(HomeVariable, home)
		paths, err := FindPaths()
		if err != nil || paths.InProject != want || !paths.FromVariable || !filepath.IsAbs(paths.Data) {
			t.Errorf("%s: got %+v, %v", home, paths, err)
		}
	}
}

func TestFilesGoToTheUsualFolders(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the expected folders are Linux's")
	}
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, HomeVariable: "", "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": ""} {
		t.Setenv(name, value)
	}
	want := Paths{Config: home + "/.config/effort/config.toml", Data: home + "/.local/share/effort"}
	if got, err := FindPaths(); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}
