package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSkillsAreListedAndSuggestedFromAFolder(t *testing.T) {
	t.Setenv("EFFORT_HOME", t.TempDir())
	dir := t.TempDir()
	for name, text := range map[string]string{
		"pdf": "---\r\ndescription: PDF files: merge, split and rotate them \x1b[2J\r\n---\r\n", "broken": "---\ndescription: x",
	} {
		_ = os.Mkdir(filepath.Join(dir, name), 0o700)
		if err := os.WriteFile(filepath.Join(dir, name, "SKILL.md"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const batch = "\ufeff{\"prompt\": \"merge the PDFs\"}\r\n\n{\"prompt\": \"commit this\"}\n"
	for _, c := range []struct {
		args, stdin, stdout, stderr string
		code                        int
	}{
		{"suggest --batch", batch, "{\"suggestion\":\"pdf\"}\n{\"suggestion\":null}\n", "broken is left out", 0},
		{"suggest --batch", "{}\n" + batch, "}\n{\"suggestion\":\"pdf\"}\n", "line 1: there is no prompt", exitFailure},
		{"suggest merge the PDFs", "", "pdf: it fits the prompt", "", 0},
		{"suggest --json", "commit this", `{"suggestion":null,"reason":"no skill comes near`, "", 0},
		{"list", "", "broken (folder): its front matter never ends", "", 0},
		{"list --json", "", `"name":"pdf","source":"folder"`, "", 0},
		{"report", "", "No prompts are logged", "", 0},
		{"list --skills-dir=", "", "", "is not a folder", exitUsage},
	} {
		var stdout, stderr strings.Builder
		words := strings.Fields(c.args)
		code := Execute(t.Context(), append([]string{"skills", words[0], "--skills-dir", dir}, words[1:]...), strings.NewReader(c.stdin), &stdout, &stderr)
		if code != c.code || !strings.Contains(stdout.String(), c.stdout) || !strings.Contains(stderr.String(), c.stderr) || strings.Contains(stdout.String(), "\x1b") {
			t.Errorf("%s: exit code %d, with %q and %q", c.args, code, stdout.String(), stderr.String())
		}
	}
}
