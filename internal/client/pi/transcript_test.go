package pi_test

import (
	"testing"

	"effort/internal/testkit/transcripttest"
)

func TestTranscript(t *testing.T) {
	requests, _ := transcripttest.Read(t, transcripttest.Sample(t, "pi"))
	transcripttest.Expect(t, requests, "main prompt high 3/100/1000/10 2s text=fix the test", "main continuation none 3/100/1000/20 2s [go test: failed]")
}

func TestUsageOutsideRepliesCountsOnceAndAttachmentsAreNotTyped(t *testing.T) {
	session := []byte(`{"type":"session","id":"p","cwd":"/p"}
{"type":"message","timestamp":"2026-12-01T10:00:00Z","message":{"role":"user","content":"<skill name=\"ship\" location=\"/s\">\nultrathink\n</skill>\n\nnow"}}
{"type":"message","timestamp":"2026-12-01T10:00:01Z","message":{"role":"assistant","model":"big","usage":{"input":1,"output":1}}}
{"type":"usage","timestamp":"2026-12-01T10:00:02Z","kind":"cache_warm","model":"other","usage":{"cacheRead":700}}
{"type":"branch_summary","timestamp":"2026-12-01T10:00:03Z","usage":{"input":30,"output":3}}
{"type":"compaction","timestamp":"2026-12-01T10:00:04Z","usage":{"input":40,"output":4}}
{"type":"compaction","timestamp":"2026-12-01T10:00:05Z"}
{"type":"message","timestamp":"2026-12-01T10:00:06Z","message":{"role":"toolResult","toolCallId":"a","usage":{"input":50,"output":5}}}
{"type":"message","timestamp":"2026-12-01T10:00:06Z","message":{"role":"toolResult","toolCallId":"b","usage":{"input":50,"output":5}}}
`)
	requests, _ := transcripttest.Read(t, session, session)
	transcripttest.Expect(t, requests, "main prompt  1/0/0/1 1s text=now skill=ship", "side unknown  0/0/700/0 0s", "side unknown  30/0/0/3 0s",
		"side unknown  40/0/0/4 0s", "side unknown  50/0/0/5 0s", "side unknown  50/0/0/5 0s")
	if warmed, summarised := requests[1].Step.Model, requests[2].Step.Model; warmed != "other" || summarised != "big" {
		t.Errorf("the models are %s and %s", warmed, summarised)
	}
}
