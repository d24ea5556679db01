package skills

import "testing"

func TestNamesInAnyScriptAreShortenedAndLogged(t *testing.T) {
	got := shorten("- pdf: Merge.\n- 翻訳: Translate.\n- tools:größe: Measure.\n", []string{"pdf", "tools:größe"})
	if want := "- pdf\n- 翻訳: Translate.\n- tools:größe"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !calledName.MatchString("tools:größe") {
		t.Error("a call of the skill would not be logged")
	}
}
