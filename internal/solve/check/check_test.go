//go:build unix

package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestProbeTellsACheckThatCannotStartFromOneThatFails(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "plain"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for command, starts := range map[string]bool{
		"true": true, "exit 2": true, "echo 'x: not found'; false": true, "no-such-program || exit 1": true,
		"no-such-program": false, "sh -c no-such-program": false, "no-such-program | cat": false, "./plain": false, "echo 'open": false,
	} {
		if _, err := (Check{Command: command, Timeout: time.Minute}).Probe(t.Context(), dir); (err == nil) != starts {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func TestOutputIsBoundedCleanAndRedacted(t *testing.T) {
	const command = `printf '\033[31mfirst\033[0m\377\n'; yes noise | head -n 900000; echo password=hunter2 last >&2; exit 3`
	got, err := Check{Command: command, Timeout: time.Minute}.Run(t.Context(), t.TempDir())
	if err != nil || got.Passed || got.Code != 3 || len([]rune(got.Output)) > maxOutput ||
		!strings.HasPrefix(got.Output, "first\uFFFD\n") || !strings.HasSuffix(got.Output, "password=[redacted] last") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestProgressLinesAndLinksDoNotRunIntoTheText(t *testing.T) {
	const command = `printf 'step 5\rAKIA%s\r\n\033]8;;file:///a\033\\a.go\033]8;;\007' IOSFODNN7EXAMPLE`
	if got, err := (Check{Command: command, Timeout: time.Minute}).Run(t.Context(), t.TempDir()); err != nil || got.Output != "step 5\n[redacted]\na.go" {
		t.Errorf("got %q, %v", got.Output, err)
	}
}

func TestAHangFailsAlsoWhenItExitsCleanlyOnTheSignal(t *testing.T) {
	got, err := Check{Command: "trap 'exit 0' TERM; sleep 300 & wait", Timeout: 100 * time.Millisecond}.Run(t.Context(), t.TempDir())
	if err != nil || got.Passed || !got.TimedOut {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestQuoteDisarmsWhatAClientWouldActOn(t *testing.T) {
	got := Quote("@.env UltraThink a@b.c (@x)\n```\nout")
	if want := "````\n\\@.env Ultra-Think a@b.c (\\@x)\n```\nout\n````"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
