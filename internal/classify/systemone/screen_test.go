package systemone

import (
	"strings"
	"testing"
)

func TestASearchLosesItsCredentialLinesInEveryLayout(t *testing.T) {
	for name, output := range map[string]string{
		"a space in the path": "/Users/Jo Lee/app/.env:1:DB=private\n/Users/Jo Lee/app/a.go:1:kept\n",
		"a Windows path":      `C:\Users\Jo Lee\app\.env-2-DB=private` + "\r\n" + `C:\app\a.go:1:kept`,
		"a date in the path":  "backup-2026-01/.env:1:DB=private\nbackup-2026-01/a.go:1:kept\n",
		"ripgrep's headings":  ".env\n1:DB=private\n--\n7-HOST=private\n\na.go\n1:kept\n",
		"opencode":            "Found 3 matches\n/app/.env:\n  Line 1: DB=private\n  Line 2: HOST=private\n\n/app/a.go:\n  Line 1: kept\n",
		"Gemini CLI":          "---\r\nFile: app/.env\r\nL1: DB=private\r\n---\r\nFile: a.go\r\nL1: kept\r\n",
		"code":                "\tcase event.key: kept()\n",
	} {
		if got := withoutCredentialLines(output); strings.Contains(got, "private") || !strings.Contains(got, "kept") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
