package transcript_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"effort/internal/client/transcript"
	"effort/internal/router/step"
)

var samples = []string{"claude", "codex", "pi", "gemini"}

func sample(t testing.TB, client string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", client+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func readPaths(t testing.TB, paths ...string) ([]transcript.Request, transcript.Summary) {
	t.Helper()
	files, err := transcript.List(paths...)
	if err != nil {
		t.Fatal(err)
	}
	var requests []transcript.Request
	summary, err := transcript.Read(t.Context(), files, transcript.Options{}, func(r transcript.Request) { requests = append(requests, r) })
	if err != nil {
		t.Fatal(err)
	}
	return requests, summary
}

// read saves each content under a name that says nothing of its format.
func read(t testing.TB, contents ...[]byte) ([]transcript.Request, transcript.Summary) {
	t.Helper()
	folder, paths := t.TempDir(), []string{}
	for i, content := range contents {
		paths = append(paths, filepath.Join(folder, fmt.Sprint(i)))
		if err := os.WriteFile(paths[i], content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return readPaths(t, paths...)
}

func describe(requests []transcript.Request) (lines []string) {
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

func expect(t *testing.T, requests []transcript.Request, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, describe(requests)); diff != "" {
		t.Error(diff)
	}
}

func TestClaude(t *testing.T) {
	requests, _ := read(t, sample(t, "claude"))
	expect(t, requests,
		"main prompt high 3/100/1000/20 5s text=fix the café test",
		"main continuation high 3/100/1000/30 2s after=fix the café test answer=Looking. reply=Looking. message=and lint [go test: failed] [a.go: ok] shows package a",
		"main prompt high 3/100/1000/7 2s text=/ship now after=fix the café test answer=Fixed. skill=ship window=1 interrupted",
		"main notification high 3/100/1000/2 1s text=<task-notification>done</task-notification> after=/ship now answer=Shipped. window=1",
		"subagent prompt high 3/100/1000/4 1s text=look around")
	if first := requests[0]; !first.Step.Wire.Fresh || first.Outcome.CacheSeconds != 3600 || first.Step.Dir != "/home/dev/shop" {
		t.Errorf("the first request is %+v", first)
	}
	if want := len(`Looking.{"command":"go test"}{"file_path":"a.go"}`); requests[0].VisibleBytes != want || requests[0].Thought {
		t.Errorf("the first reply is %+v, want %d visible bytes and no thought", requests[0], want)
	}
	if thinking, _ := read(t, bytes.Replace(sample(t, "claude"), []byte(`"text","text":"Looking."`), []byte(`"thinking"`), 1)); !thinking[0].Thought {
		t.Error("a thinking block went unnoticed")
	}
}

func TestCodex(t *testing.T) {
	requests, _ := read(t, sample(t, "codex"))
	expect(t, requests,
		"main prompt medium 1000/0/0/10 2s text=fix the test five_hour=12",
		"main continuation medium 200/0/900/20 2s [go test: failed] five_hour=12",
		"side unknown medium 200/0/1000/50 3s five_hour=12",
		"main prompt low 300/0/0/5 2s text=commit after=fix the test answer=Fixed. window=1 five_hour=12")
}

func TestCodexForkDoesNotCountItsParentsHistory(t *testing.T) {
	parent := sample(t, "codex")
	fork := []byte(`{"timestamp":"2026-12-01T09:00:00.000Z","type":"session_meta","payload":{"id":"x2","forked_from_id":"x1"}}` + "\n")
	for line := range bytes.Lines(parent) {
		if bytes.Contains(line, []byte("T09:00:0")) {
			line = append([]byte(`{"timestamp":"2026-12-01T09:00:00.001Z`), line[len(`{"timestamp":"2026-12-01T09:00:00.001Z`):]...)
		}
		fork = append(fork, line...)
	}
	requests, _ := read(t, fork)
	expect(t, requests, "main prompt low 300/0/0/5 2s text=commit after=fix the test answer=Fixed. window=1 five_hour=12")
}

func TestCodexSubagentStartsAtItsOwnOrdinalAndKeepsItsTier(t *testing.T) {
	var rollout []byte
	// The copy is slow, and the subagent's own first request follows it at once.
	for i, row := range [][3]string{
		{"00.000", "session_meta", `{"id":"x2","thread_source":"subagent","parent_thread_id":"x1","subagent_history_start_ordinal":4}`},
		{"00.001", "session_meta", `{"id":"x1"}`},
		{"02.000", "response_item", `{"type":"reasoning"}`},
		{"02.001", "token_usage_record", `{"usage":{"input_tokens":900,"output_tokens":9}}`},
		{"02.002", "event_msg", `{"type":"thread_settings_applied","thread_settings":{"service_tier":"priority"}}`},
		{"02.003", "response_item", `{"type":"reasoning"}`},
		{"02.004", "token_usage_record", `{"usage":{"input_tokens":300,"output_tokens":5}}`},
	} {
		rollout = fmt.Appendf(rollout, `{"timestamp":"2026-12-01T09:00:%sZ","ordinal":%d,"type":%q,"payload":%s}`+"\n", row[0], i, row[1], row[2])
	}
	requests, _ := read(t, rollout)
	if want := (step.Usage{Input: 300, Output: 5, Tier: "priority"}); len(requests) != 1 || requests[0].Outcome.Usage != want {
		t.Errorf("got %+v, want one request with %+v", requests, want)
	}
}

func TestPi(t *testing.T) {
	requests, _ := read(t, sample(t, "pi"))
	expect(t, requests, "main prompt high 3/100/1000/10 2s text=fix the test", "main continuation none 3/100/1000/20 2s [go test: failed]")
}

func TestGeminiAsLinesAndAsOneDocument(t *testing.T) {
	lines := sample(t, "gemini")
	_, messages, _ := strings.Cut(strings.TrimSpace(string(lines)), "\n")
	document := "{\n\"sessionId\": \"g\",\n\"projectHash\": \"h\",\n\"messages\": [" + strings.ReplaceAll(messages, "\n", ",\n") + "]\n}"
	for _, content := range [][]byte{lines, []byte(document)} {
		requests, _ := read(t, content)
		expect(t, requests, "main prompt  600/0/400/15 2s text=fix the test", "main continuation  600/0/400/15 2s reply=Looking. [go test: failed]")
	}
}

func TestOpencodeIsCountedOnceAfterAnUpgradeAndAFork(t *testing.T) {
	data := filepath.Join(t.TempDir(), "opencode")
	if err := os.Mkdir(data, 0o700); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open("sqlite", filepath.Join(data, "opencode-local.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const old = `"tokens":{"input":1000,"output":100},"time":{"created":1796115601000,"completed":1796115602000}`
	const model = `"model":{"id":"m","variant":"low"}`
	if _, err := db.Exec(`
		CREATE TABLE session (id, parent_id, directory, time_created);
		CREATE TABLE message (id, session_id, time_created, data);
		CREATE TABLE part (id, message_id, data);
		CREATE TABLE session_v2 (id, parent_id, directory, time_created);
		CREATE TABLE session_message (session_id, type, seq, data);
		INSERT INTO session VALUES ('s', NULL, '/shop', 1);
		INSERT INTO message VALUES ('m1', 's', 1, '{"role":"assistant","modelID":"m",` + old + `}');
		INSERT INTO session_v2 VALUES ('s', NULL, '/shop', 1), ('fork', NULL, '/shop', 2);
		INSERT INTO session_message VALUES ('s', 'assistant', 1, '{` + model + `,` + old + `}'),
			('s', 'user', 2, '{"text":"go on","time":{"created":1796115700000}}'),
			('s', 'assistant', 3, '{` + model + `,"tokens":{"input":5000,"output":200,"reasoning":100},"time":{"created":1796115701000}}'),
			('s', 'compaction', 4, '{"status":"completed","tokens":{"input":40,"output":4},"time":{"created":1796115801000}}');
		INSERT INTO session_message SELECT 'fork', type, seq, data FROM session_message`,
	); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"XDG_DATA_HOME": filepath.Dir(data)}
	requests, _ := readPaths(t, transcript.Existing(transcript.Places(data, func(name string) string { return env[name] }))...)
	expect(t, requests, "main unknown  1000/0/0/100 1s", "main prompt low 5000/0/0/300 0s text=go on", "side unknown  40/0/0/4 0s")
}

func TestOpencodeIsReadWhileOpenElsewhere(t *testing.T) {
	path := filepath.Join(t.TempDir(), "open code #1.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const reply = `"role":"assistant","modelID":"m","variant":"high","tokens":{"input":3,"output":10,"reasoning":5,"cache":{"read":1000,"write":100}}`
	if _, err := db.Exec(`PRAGMA journal_mode = WAL;
		CREATE TABLE session (id, parent_id, directory, time_created);
		CREATE TABLE message (id, session_id, time_created, data);
		CREATE TABLE part (id, message_id, data);
		INSERT INTO session VALUES ('s', NULL, '/home/dev/shop', 1);
		INSERT INTO message VALUES ('m1', 's', 1, '{"role":"user","time":{"created":1796115600000}}'),
			('m2', 's', 2, '{` + reply + `,"time":{"created":1796115601000,"completed":1796115609000}}'),
			('m3', 's', 3, '{` + reply + `,"time":{"created":1796115609000,"completed":1796115612000}}'), ('m4', 's', 4, '{"role');
		INSERT INTO part VALUES ('p1', 'm1', '{"type":"text","text":"fix the test"}'), ('p2', 'm1', '{"type":"text","text":"x","synthetic":true}'),
			('p3', 'm2', '{"type":"tool","tool":"bash","state":{"status":"completed","input":{"command":"go test"},"output":"FAIL","metadata":{"exit":1},"time":{"start":1796115603000}}}')`,
	); err != nil {
		t.Fatal(err)
	}
	requests, summary := readPaths(t, path)
	expect(t, requests, "main prompt high 3/100/1000/15 2s text=fix the test", "main continuation high 3/100/1000/15 3s [go test: failed]")
	if summary.SkippedLines != 1 {
		t.Errorf("the summary is %+v, want one skipped row", summary)
	}
}
