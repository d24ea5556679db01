package codex_test

import (
	"bytes"
	"fmt"
	"testing"

	"effort/internal/router/step"
	"effort/internal/testkit/transcripttest"
)

func TestTranscript(t *testing.T) {
	requests, _ := transcripttest.Read(t, transcripttest.Sample(t, "codex"))
	transcripttest.Expect(t, requests,
		"main prompt medium 1000/0/0/10 2s text=fix the test five_hour=12",
		"main continuation medium 200/0/900/20 2s [go test: failed] five_hour=12",
		"side unknown medium 200/0/1000/50 3s five_hour=12",
		"main prompt low 300/0/0/5 2s text=commit after=fix the test answer=Fixed. window=1 five_hour=12")
}

func TestTranscriptForkDoesNotCountItsParentsHistory(t *testing.T) {
	parent := transcripttest.Sample(t, "codex")
	fork := []byte(`{"timestamp":"2026-12-01T09:00:00.000Z","type":"session_meta","payload":{"id":"x2","forked_from_id":"x1"}}` + "\n")
	for line := range bytes.Lines(parent) {
		if bytes.Contains(line, []byte("T09:00:0")) {
			line = append([]byte(`{"timestamp":"2026-12-01T09:00:00.001Z`), line[len(`{"timestamp":"2026-12-01T09:00:00.001Z`):]...)
		}
		fork = append(fork, line...)
	}
	requests, _ := transcripttest.Read(t, fork)
	transcripttest.Expect(t, requests, "main prompt low 300/0/0/5 2s text=commit after=fix the test answer=Fixed. window=1 five_hour=12")
}

func TestTranscriptSubagentStartsAtItsOwnOrdinalAndKeepsItsTier(t *testing.T) {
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
	requests, _ := transcripttest.Read(t, rollout)
	if want := (step.Usage{Input: 300, Output: 5, Tier: "priority"}); len(requests) != 1 || requests[0].Outcome.Usage != want {
		t.Errorf("got %+v, want one request with %+v", requests, want)
	}
}

func TestARunningTotalAloneGivesEachRequestItsGrowth(t *testing.T) {
	const counts = `{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d}`
	total := func(rest string, input, cached, output int) string {
		return fmt.Sprintf(`{"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":`+counts+rest+"}}}\n", input, cached, output)
	}
	record := func(input, cached, output int) string {
		return fmt.Sprintf(`{"type":"token_usage_record","payload":{"usage":`+counts+"}}\n", input, cached, output)
	}
	requests, _ := transcripttest.Read(t, []byte(total("", 500, 0, 5)+total("", 500, 0, 5)+total(`,"last_token_usage":null`, 1200, 400, 12)+
		record(10, 0, 1)+record(20, 0, 2)+total("", 1230, 400, 15)+total("", 90, 0, 9)))
	transcripttest.Expect(t, requests, "side unknown  500/0/0/5 0s", "side unknown  300/0/400/7 0s",
		"side unknown  10/0/0/1 0s", "side unknown  20/0/0/2 0s", "side unknown  90/0/0/9 0s")
}
