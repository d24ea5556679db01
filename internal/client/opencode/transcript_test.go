package opencode_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"effort/internal/client/opencode"
	"effort/internal/client/transcript"
	"effort/internal/testkit/transcripttest"
)

func TestTranscriptIsCountedOnceAfterAnUpgradeAndAFork(t *testing.T) {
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
	requests, _ := transcripttest.ReadPaths(t, transcript.Existing(opencode.Client.Transcripts.Locations(transcript.Env{Home: data, Getenv: func(name string) string { return env[name] }}))...)
	transcripttest.Expect(t, requests, "main unknown  1000/0/0/100 1s", "main prompt low 5000/0/0/300 0s text=go on", "side unknown  40/0/0/4 0s")
}

func TestTranscriptIsReadWhileOpenElsewhere(t *testing.T) {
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
	requests, summary := transcripttest.ReadPaths(t, path)
	transcripttest.Expect(t, requests, "main prompt high 3/100/1000/15 2s text=fix the test", "main continuation high 3/100/1000/15 3s [go test: failed]")
	if summary.SkippedLines != 1 {
		t.Errorf("the summary is %+v, want one skipped row", summary)
	}
}
