package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAWriteIsWholeOrAbsentAndKeepsModeAndLinks(t *testing.T) {
	t.Cleanup(func() { Fault = nil })
	const before = "the old text"
	for name, link := range map[string]func(string, string) error{"symbolic": os.Symlink, "hard": os.Link} {
		for _, content := range []string{"short", "a text that is longer"} {
			dir := t.TempDir()
			file, other := filepath.Join(dir, "file"), filepath.Join(dir, "link")
			if err := errors.Join(os.WriteFile(file, []byte(before), 0o600), os.Chmod(file, 0o640), link(file, other)); err != nil {
				t.Fatal(err)
			}
			for failing, want := 1, before; want == before; failing++ {
				steps := 0
				Fault = func() error {
					if steps++; steps == failing {
						return errors.New("no space left")
					}
					return nil
				}
				if Write(other, []byte(content)) == nil {
					want = content
				}
				got, _ := os.ReadFile(file)
				info, _ := os.Stat(file)
				if left, _ := os.ReadDir(dir); string(got) != want || info.Mode() != 0o640 || len(left) != 2 || failing == 1 && want != before {
					t.Fatalf("%s link, step %d: got %q with %v among %v, want %q", name, failing, got, info.Mode(), left, want)
				}
			}
		}
	}
}
