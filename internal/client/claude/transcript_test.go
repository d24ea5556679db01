package claude_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"effort/internal/client/transcript"
	"effort/internal/router/step"
	"effort/internal/testkit/transcripttest"
)

func TestTranscript(t *testing.T) {
	requests, _ := transcripttest.Read(t, transcripttest.Sample(t, "claude"))
	transcripttest.Expect(t, requests,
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
	if thinking, _ := transcripttest.Read(t, bytes.Replace(transcripttest.Sample(t, "claude"), []byte(`"text","text":"Looking."`), []byte(`"thinking"`), 1)); !thinking[0].Thought {
		t.Error("a thinking block went unnoticed")
	}
}

func TestTranscriptPromptsLoseTheEditorsNotes(t *testing.T) {
	requests, _ := transcripttest.Read(t, []byte(`{"type":"user","sessionId":"s","uuid":"u","timestamp":"2026-12-01T10:00:00Z","message":{"role":"user","content":"<ide_selection>think hard</ide_selection>\ncommit this"}}
{"type":"assistant","sessionId":"s","uuid":"a","timestamp":"2026-12-01T10:00:01Z","message":{"id":"m","model":"claude-opus-5-6","content":[],"usage":{"input_tokens":9,"output_tokens":1}}}
`))
	if len(requests) != 1 || requests[0].Step.Text != "commit this" {
		t.Errorf("got %+v", requests)
	}
}

func TestTranscriptCountsNestedCallsOnceAndKeepsTheTier(t *testing.T) {
	const reply = `{"type":"assistant","sessionId":"s","requestId":"r","message":{"id":"m","model":"claude-sonnet-4-6","usage":{"input_tokens":10,"speed":"fast",` +
		`"iterations":[{"type":"message","input_tokens":10},{"type":"advisor_message","model":"claude-opus-4-7","input_tokens":41000}]}}}`
	got, _ := transcripttest.Read(t, []byte(reply+"\n"+reply))
	has := func(loop step.Loop, model string, usage step.Usage) bool {
		return slices.ContainsFunc(got, func(r transcript.Request) bool {
			return r.Step.Loop == loop && r.Step.Model == model && r.Outcome.Usage == usage
		})
	}
	if len(got) != 2 || !has(step.Main, "claude-sonnet-4-6", step.Usage{Input: 10, Tier: "fast"}) || !has(step.Side, "claude-opus-4-7", step.Usage{Input: 41000}) {
		t.Errorf("got %+v", got)
	}
}

func TestASidechainsCopyOfItsParentCountsOnceAndAsTheParents(t *testing.T) {
	reply := func(sidechain bool, message, request string, input int) string {
		return fmt.Sprintf(`{"type":"assistant","sessionId":"s","isSidechain":%t,"requestId":%q,"message":{"id":%q,"usage":`+
			`{"input_tokens":%d,"output_tokens":1,"iterations":[{"type":"compaction","input_tokens":7}]}}}`+"\n", sidechain, request, message, input)
	}
	parent, aside := reply(false, "m1", "r1", 10), reply(true, "m1", "again", 10)+reply(true, "m2", "r2", 20)
	folder := t.TempDir()
	for name, rows := range map[string]string{"s.jsonl": parent, "agent-aside.jsonl": aside} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(rows), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	requests, _ := transcripttest.ReadPaths(t, folder)
	transcripttest.Expect(t, requests, "side unknown  7/0/0/0 0s", "main unknown  10/0/0/1 0s", "side unknown  7/0/0/0 0s", "subagent unknown  20/0/0/1 0s")
	if requests, _ = transcripttest.Read(t, []byte(parent+aside)); len(requests) != 4 {
		t.Errorf("in one file: %q", transcripttest.Describe(requests))
	}
}

func TestAReminderIsNoPartOfALoggedPrompt(t *testing.T) {
	requests, _ := transcripttest.Read(t, []byte(`{"type":"user","sessionId":"s","message":{"content":"<system-reminder>a</system-reminder>push<system-reminder>b</system-reminder>"}}
{"type":"assistant","sessionId":"s","message":{"id":"m","usage":{"input_tokens":1}}}`))
	transcripttest.Expect(t, requests, "main prompt  1/0/0/0 0s text=push")
}
