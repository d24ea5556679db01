package proxy

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
)

func TestTheLogHasTheLevelThatACappedBudgetStandsFor(t *testing.T) {
	const messages = `{"model":"claude-haiku-4-5","max_tokens":%d,"thinking":{"type":"enabled","budget_tokens":%d},"messages":[{"role":"user","content":"high ultrathink"}]}`
	for _, c := range []struct {
		path, body, field string
		tokens            int64
		sent              level.Level
		delivery          shift.Delivery
	}{
		{messagesPath, fmt.Sprintf(messages, 5500, 4096), "thinking.budget_tokens", 4096, level.Medium, shift.None},
		{messagesPath, fmt.Sprintf(messages, 6000, 1024), "thinking.budget_tokens", 4096, level.Medium, shift.Cold},
		{messagesPath, fmt.Sprintf(messages, 10000, 1024), "thinking.budget_tokens", 8976, level.High, shift.Cold},
		{"/v1beta/models/gemini-2.5-flash:generateContent", geminiBody("high ultrathink", `"thinkingBudget":1024`, ""),
			"generationConfig.thinkingConfig.thinkingBudget", 16384, level.High, shift.Cold},
	} {
		upstream := &parrot{reply: "{}"}
		r := newRig(t, Options{Transport: upstream})
		r.post(c.path, c.body)
		if rec := r.lastRecord(); gjson.Get(upstream.got, c.field).Int() != c.tokens || rec.Sent != c.sent || rec.Delivery != c.delivery {
			t.Errorf("%s was logged as %s, %s", upstream.got, rec.Sent, rec.Delivery)
		}
	}
}

func TestTheNoteSaysWhatHeldAChange(t *testing.T) {
	for fields, want := range map[string]policy.Note{
		`"model":"gpt-unheard-of"`:                      policy.NoteUnlisted,
		`"model":"gpt-6-astra","conversation":"conv_1"`: policy.NoteFixed,
	} {
		r := newRig(t, Options{Transport: &parrot{reply: "{}"}})
		r.post("/v1/responses", `{`+fields+`,"reasoning":{"effort":"medium"},"input":"high one"}`)
		if rec := r.lastRecord(); rec.Note != want || rec.Sent != level.Medium {
			t.Errorf("%s: sent %s with the note %q", fields, rec.Sent, rec.Note)
		}
	}
}
