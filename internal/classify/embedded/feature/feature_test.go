package feature

import (
	"strings"
	"testing"

	"effort/internal/classify"
)

func TestEachListHasItsConcept(t *testing.T) {
	lists := 0
	for entry := range strings.FieldsSeq(conceptLists) {
		lists += count(strings.HasSuffix(entry, ":"))
	}
	if Concepts(1)<<lists != Address {
		t.Errorf("concepts.txt has %d lists, which is not the number of word families", lists)
	}
	for text, want := range map[string]Concepts{
		"Committed": Git, "comit": Git, "rveiew": Review, "race conditions": Concurrency, "deadlocks": Grave,
		"same error": Persists, "src/a.go": Path, "https://example.com/a": Address, "a_b": Code,
	} {
		if !parse(text, promptLimit).Concepts().Has(want) {
			t.Errorf("%q lacks concept %b", text, want)
		}
	}
}

func TestRequest(t *testing.T) {
	for _, c := range []struct{ prompt, answer, want string }{
		{"rename it", "Shall I commit?", "rename it"},
		{"yes", "The race is fixed, so shall I commit?", "i commit"},
		{"yes but slowly", "Shall I push?", "i push yes but slowly"},
		{"ok now commit", "Shall I redesign it?", "ok now commit"},
		{"continue", "Half done.", "port it half done"},
	} {
		var words []string
		for _, word := range Read(classify.Input{Prompt: c.prompt, PreviousAnswer: c.answer, PreviousPrompt: "port it"}).Request {
			words = append(words, word.Text)
		}
		if got := strings.Join(words, " "); got != c.want {
			t.Errorf("%q after %q: got %q, want %q", c.prompt, c.answer, got, c.want)
		}
	}
}

func TestIndexesAreDistinctAndInRange(t *testing.T) {
	seen := map[uint32]bool{}
	for _, f := range Read(classify.Input{Prompt: conceptLists, PreviousAnswer: conceptLists, PreviousPrompt: conceptLists}).Features([]int32{4, 9, 4, 9}) {
		if f.Index >= Size || seen[f.Index] || f.Value == 0 {
			t.Fatalf("bad feature %+v", f)
		}
		seen[f.Index] = true
	}
}
