package correction_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"effort/internal/correction"
	"effort/internal/router/level"
	"effort/internal/router/record"
	"effort/internal/router/step"
	"effort/internal/store"
)

func TestSameRequest(t *testing.T) {
	long := strings.Repeat("Step: move the handler. ", 200)
	type ask struct{ prompt, previous string }
	for _, c := range []struct {
		a, b ask
		same bool
	}{
		{ask{"delete all branches except main", "Done."}, ask{"  Delete ALL  branches\r\nexcept\u00a0main?! ", ""}, true},
		{ask{"удали все ветки", ""}, ask{"Удали все ветки…", ""}, true},
		{ask{"删除所有分支", ""}, ask{"删除 所有分支。", ""}, true},
		{ask{"vérifie ça", ""}, ask{"VE\u0301RIFIE C\u0327A !", ""}, true},
		{ask{"/effort-low tidy up", ""}, ask{"tidy up", ""}, true},
		{ask{long + "Then stop.", ""}, ask{strings.ToUpper(long) + "\nthen stop", ""}, true},
		{ask{"Yes.", "Shall I redesign it?"}, ask{"yes", "Shall I redesign it?\n"}, true},
		// A hash of the password would let someone who has the excerpt guess it.
		{ask{"log in with password=hunter2hunter2 and look", ""}, ask{"log in with password=letmein12345 and look", ""}, true},
		{ask{"delete all branches except main", ""}, ask{"delete all branches except dev", ""}, false},
		{ask{"port it to C", ""}, ask{"port it to C++", ""}, false},
		{ask{long + "Then stop.", ""}, ask{long + "Then deploy.", ""}, false},
		{ask{"yes", "Shall I redesign it?"}, ask{"yes", "Shall I commit?"}, false},
		{ask{"go with option B", "A or B?"}, ask{"go with option B", "Rename, or rewrite?"}, false},
		{ask{"好的，继续", "要重构吗"}, ask{"好的，继续", "要提交吗"}, false},
	} {
		a, b := correction.Hash(c.a.prompt, c.a.previous)(), correction.Hash(c.b.prompt, c.b.previous)()
		if a == "" || b == "" || (a == b) != c.same {
			t.Errorf("%.50q is %q and %.50q is %q; want same = %v", c.a, a, c.b, b, c.same)
		}
	}
	for _, prompt := range []string{"", " ?! ", "yes"} {
		if hash := correction.Hash(prompt, "")(); hash != "" {
			t.Errorf("%q alone has the name %q", prompt, hash)
		}
	}
}

// The value is the start of the SHA-256 of "committhis".
func TestHashesNeverChange(t *testing.T) {
	if got := correction.Hash("Commit this.", "")(); got != "1d1dbde5fac88f04fdc4a468" {
		t.Errorf("got %s, so stored corrections would no longer match", got)
	}
}

func TestLabelsWithNoHashCountWhereTheExcerptIsWhole(t *testing.T) {
	s := store.Open(filepath.Join(t.TempDir(), "effort.db"), store.Options{Patience: time.Minute})
	defer s.Close()
	now := time.Now()
	for _, c := range []struct {
		excerpt string
		level   level.Level
	}{{"tidy the imports", level.Low}, {"Tidy the imports!", level.High}, {"yes", level.Max}, {"Implement the plan…", level.Max}, {"", level.Max}} {
		now = now.Add(time.Second)
		start := record.Record{ID: record.NewID(now), Conversation: "c", Loop: step.Main, Kind: step.Prompt, Prompt: c.excerpt}
		if _, err := correction.Save(t.Context(), s, start, c.level, now); err != nil {
			t.Fatal(err)
		}
	}
	set, err := correction.List(t.Context(), s)
	if err != nil || len(set) != 4 {
		t.Fatalf("%+v, %v", set, err)
	}
	for prompt, want := range map[string]level.Level{"tidy the imports": level.High, "yes": 0, "Implement the plan": 0, "": 0} {
		if got := set.Level(correction.Hash(prompt, "")); got != want {
			t.Errorf("%q gets %v, want %v", prompt, got, want)
		}
	}

	if _, err := correction.Forget(t.Context(), s, set[3].ID); err != nil {
		t.Fatal(err)
	}
	if labels, _ := s.Labels(t.Context()); len(labels) != 3 {
		t.Errorf("both labels of the request should be gone: %+v", labels)
	}
	if _, err := correction.Forget(t.Context(), s, set[3].ID); !errors.Is(err, correction.ErrUnknown) {
		t.Errorf("forgetting twice: %v", err)
	}
}
