package spelling

import "testing"

func TestInsteadNamesTheNearestOrElseAll(t *testing.T) {
	for typed, want := range map[string]string{
		"Cluade": `did you mean "claude"?`,
		"code":   `did you mean "codex"?`,
		"open":   `did you mean "opencode"?`,
		"vim":    "use claude, codex or opencode",
		"":       "use claude, codex or opencode",
	} {
		if got := Instead(typed, []string{"claude", "codex", "opencode"}); got != want {
			t.Errorf("%q: got %s, want %s", typed, got, want)
		}
	}
}
