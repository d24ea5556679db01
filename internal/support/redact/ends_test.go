package redact

import (
	"strings"
	"testing"
)

func TestCutKeepsBothEnds(t *testing.T) {
	for _, c := range []struct {
		text  string
		limit int
		want  string
	}{
		{"", 5, ""},
		{"héllo", 5, "héllo"},
		{"héllo!", 5, "héllo"},
		{"héllo", 0, ""},
		{"ábcdefghijklmnopqrstuvwxyž", 15, "ábcdefg […] xyž"},
	} {
		if got := Cut(c.text, c.limit); got != c.want {
			t.Errorf("Cut(%q, %d) = %q, want %q", c.text, c.limit, got, c.want)
		}
	}
}

func TestEndsRedactsBeforeItCuts(t *testing.T) {
	key := "ghp_" + strings.Repeat("Zq7", 12)
	got := Ends("use "+key+strings.Repeat(" filler", 100_000)+" "+key+" done", 40)
	if strings.Contains(got, "Zq7") || !strings.HasPrefix(got, "use ") || !strings.HasSuffix(got, " done") {
		t.Errorf("got %q", got)
	}
}
