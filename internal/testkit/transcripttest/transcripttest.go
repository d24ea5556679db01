// Package transcripttest reads transcripts for tests, with every known format.
package transcripttest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"effort/internal/client/known"
	"effort/internal/client/transcript"
)

// Sample returns a client's sample transcript, to a test in any folder of internal/client.
func Sample(t testing.TB, client string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", client, "testdata", "transcript.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// ReadPaths reads files and folders.
func ReadPaths(t testing.TB, paths ...string) ([]transcript.Request, transcript.Summary) {
	t.Helper()
	files, err := transcript.List(paths...)
	if err != nil {
		t.Fatal(err)
	}
	var requests []transcript.Request
	summary, err := transcript.Read(t.Context(), files, transcript.Options{Formats: known.Formats()}, func(r transcript.Request) { requests = append(requests, r) })
	if err != nil {
		t.Fatal(err)
	}
	return requests, summary
}

// Read saves each content under a name that says nothing of its format.
func Read(t testing.TB, contents ...[]byte) ([]transcript.Request, transcript.Summary) {
	t.Helper()
	folder, paths := t.TempDir(), []string{}
	for i, content := range contents {
		paths = append(paths, filepath.Join(folder, fmt.Sprint(i)))
		if err := os.WriteFile(paths[i], content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return ReadPaths(t, paths...)
}

// Describe gives each request as one line.
func Describe(requests []transcript.Request) (lines []string) {
	for _, r := range requests {
		st, u := r.Step, r.Outcome.Usage
		line := fmt.Sprintf("%s %s %s %d/%d/%d/%d %s", st.Loop, st.Kind, st.ClientLevel, u.Input, u.CacheWrite, u.CacheRead, u.Output, r.Duration)
		for _, field := range [][2]string{
			{"text", st.Text}, {"after", st.PreviousPrompt}, {"answer", st.PreviousAnswer}, {"reply", st.Reply},
			{"message", strings.Join(st.Messages, "|")}, {"skill", st.Skill}, {"window", st.Wire.Window},
		} {
			if field[1] != "" {
				line += fmt.Sprintf(" %s=%s", field[0], field[1])
			}
		}
		for _, tool := range st.Tools {
			line += fmt.Sprintf(" [%s: %s]", tool.Input, tool.Result)
			if tool.IsEvidence() {
				line += " shows " + tool.Output
			}
		}
		for _, limit := range r.Outcome.RateLimits {
			line += fmt.Sprintf(" %s=%g", limit.Window, limit.UsedPercent)
		}
		if st.Interrupted {
			line += " interrupted"
		}
		lines = append(lines, line)
	}
	return lines
}

// Expect compares requests with their descriptions.
func Expect(t *testing.T, requests []transcript.Request, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, Describe(requests)); diff != "" {
		t.Error(diff)
	}
}
