package transcript_test

import "testing"

func TestClaudePromptsLoseTheEditorsNotes(t *testing.T) {
	requests, _ := read(t, []byte(`{"type":"user","sessionId":"s","uuid":"u","timestamp":"2026-12-01T10:00:00Z","message":{"role":"user","content":"<ide_selection>think hard</ide_selection>\ncommit this"}}
{"type":"assistant","sessionId":"s","uuid":"a","timestamp":"2026-12-01T10:00:01Z","message":{"id":"m","model":"claude-opus-5-6","content":[],"usage":{"input_tokens":9,"output_tokens":1}}}
`))
	if len(requests) != 1 || requests[0].Step.Text != "commit this" {
		t.Errorf("got %+v", requests)
	}
}
