package anthropic

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/testkit/habitstest"
	"effort/internal/wire"
)

const (
	prompt = `{"role":"user","content":"go"}`
	called = `{"role":"assistant","content":[{"type":"thinking","signature":"sig"},{"type":"tool_use","id":"t","name":"Bash","input":{}}]}`
	result = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":"ok"}]}`
	answer = `{"role":"assistant","content":"Done."}`
	atHigh = `"output_config":{"effort":"high"},`
)

var signing = wire.Options{Model: catalog.Model{InBand: catalog.WithInput, PrefixCheck: true, Levels: []level.Level{level.Low, level.High}}}

func marker(l string) string {
	return `{"role":"system","content":[],"output_config":{"effort":"` + l + `"}}`
}

func body(fields string, messages ...string) string {
	return `{"model":"m",` + fields + `"messages":[` + strings.Join(messages, ",") + `]}`
}

func read(t testing.TB, body string) wire.Request {
	t.Helper()
	r, err := Dialect{habitstest.All}.Read(httptest.NewRequest(http.MethodPost, createPath, nil), wire.NewScanner([]byte(body)))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func spliced(body string, draft wire.Draft) string {
	return string(bytes.Join(wire.Pieces([]byte(body), draft.Splices), nil))
}

func TestADormantMarkerCountsOnlyFromTheNextInput(t *testing.T) {
	for _, c := range []struct {
		messages []string
		want     level.Level
	}{
		{[]string{prompt, marker("low")}, level.Low},
		{[]string{marker("low"), prompt}, level.Low},
		{[]string{prompt, called, result, marker("low")}, level.High},
		{[]string{prompt, called, marker("low"), result}, level.High},
		{[]string{prompt, called, result, marker("low"), answer, prompt}, level.Low},
	} {
		r := read(t, body(atHigh, c.messages...))
		if draft := r.Apply(nil, signing); draft.Level != c.want || !draft.InHistory || r.Step().ClientLevel != level.Low || draft.Splices != nil {
			t.Errorf("%s: got %+v, want %s", c.messages, draft, c.want)
		}
	}
}

func TestEditsChangeOnlyTheirOwnBytes(t *testing.T) {
	at := read(t, body("", prompt)).History().Next
	low := wire.Edit{Kind: wire.InHistory, Model: "m", Level: level.Low, At: at}
	otherModel := wire.Edit{Kind: wire.InHistory, Model: "other", Level: level.Low, At: at}
	held := wire.Edit{Kind: wire.TopLevel, Model: "m", Level: level.XHigh}
	text := wire.Edit{Kind: wire.SystemText, Text: "terse"}
	const off, block, note = `"thinking":{"type":"disabled"},`, `{"type":"text","text":"terse"}`, `{"role":"system","content":"note"}`
	budget := func(n string) string {
		return body(`"max_tokens":20000,"thinking":{"type":"enabled","budget_tokens":`+n+`},`, prompt)
	}
	for name, c := range map[string]struct {
		edit       wire.Edit
		sent, want string
	}{
		"last":             {low, body(atHigh, prompt, note), body(atHigh, prompt, note, marker("low"))},
		"the client's own": {low, body(atHigh, prompt, marker("high"), note), body(atHigh, prompt, marker("low"), note)},
		"another model":    {otherModel, body(atHigh, prompt, called, result), body(atHigh, prompt, marker("low"), called, result)},
		"signed, no level": {low, body("", prompt, called, result), body("", prompt, marker("low"), called, result)},
		"no level":         {low, body("", prompt, answer, prompt), body("", prompt, answer, prompt)},
		"thinking off":     {low, body(atHigh+off, prompt), body(atHigh+off, prompt)},
		"capped when off":  {held, body(atHigh+off, prompt), body(atHigh+off, prompt)},
		"a budget":         {held, budget("5000"), budget("16384")},
		"a full budget":    {held, budget("19999"), budget("19999")},
		"a string":         {text, body(`"system":"a",`, prompt), body(`"system":[{"type":"text","text":"a"},`+block+`],`, prompt)},
		"blocks":           {text, body(`"system":[{}],`, prompt), body(`"system":[{},`+block+`],`, prompt)},
		"an empty system":  {text, body(`"system":[ ],`, prompt), body(`"system":[`+block+`],`, prompt)},
		"no system":        {text, body("", prompt), strings.TrimSuffix(body("", prompt), "}") + `,"system":"terse"}`},
	} {
		if got := spliced(c.sent, read(t, c.sent).Apply([]wire.Edit{c.edit}, signing)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestADraftKnowsSignaturesAndTheCacheLifetime(t *testing.T) {
	const dropBlock = `"thinking":{"block_binding":{"prefix_mismatch_behavior":"drop_block"}},`
	longLived := `{"role":"user","content":[{"type":"text","text":"go","cache_control":{"type":"ephemeral","ttl":"1h"}}]}`
	for sent, want := range map[string]string{
		body("", longLived, called, result):                           "true 3600",
		body(dropBlock, prompt, called, result):                       "false 0",
		body(`"cache_control":{"type":"ephemeral"},`, prompt, answer): "false 300",
	} {
		if draft := read(t, sent).Apply(nil, signing); fmt.Sprint(draft.Signed, draft.CacheSeconds) != want {
			t.Errorf("%s: got %+v, want %s", sent, draft, want)
		}
	}
}

func TestAThreadGoesOnWithoutItsHistory(t *testing.T) {
	st := read(t, body(atHigh+`"thread":{"type":"continue","previous_message_id":"msg_1"},`, result)).Step()
	if st.Wire.Fixed || st.Wire.Fresh || st.Kind != step.Continuation {
		t.Errorf("got %+v", st)
	}
}

const stream = `data: {"type":"message_start","message":{"usage":{"input_tokens":3,"cache_read_input_tokens":50,"cache_creation_input_tokens":9,"cache_creation":{"ephemeral_1h_input_tokens":7},"output_tokens":1}}}

data: {"type":"content_block_start","content_block":{"type":"text","text":""}}

data: {"type":"content_block_delta","delta":{"text":"Do"}}

data: {"type":"content_block_delta","delta":{"text":"n\u0065."}}

data: {"type":"content_block_stop"}

data: {"type":"message_delta","usage":{"output_tokens":10}}

data: {"type":"message_delta","usage":{"input_tokens":null,"output_tokens":40,"output_tokens_details":{"thinking_tokens":25}}}

data: {"type":"message_stop"}
`

func watch(header http.Header, data []byte) (reply wire.Reply) {
	_, _ = (&wire.Stream{Event: Dialect{}.Watch(header, &reply)}).Write(data)
	return reply
}

func TestAStreamGivesUsageMarksAndLimits(t *testing.T) {
	reply := watch(http.Header{
		"Anthropic-Ratelimit-Unified-5h-Utilization": {"0.5"}, "Anthropic-Ratelimit-Unified-7d-Utilization": {"NaN"},
	}, []byte(stream))
	want := step.Usage{Input: 3, CacheRead: 50, CacheWrite: 9, CacheWriteLong: 7, Output: 40, Reasoning: 25}
	if reply.Usage != want || !reply.Done || !slices.Equal(reply.RateLimits, []step.RateLimit{{Window: "five_hour", UsedPercent: 50}}) {
		t.Errorf("got %+v", reply)
	}
	if !slices.Equal(reply.Marks, read(t, body("", prompt, answer)).History().Marks(0)) {
		t.Error("the streamed text and its echo have different marks")
	}
}

func FuzzReadAndEdit(f *testing.F) {
	f.Add(body(atHigh+`"system":"Working directory: /a",`, prompt, marker("high"), called, result, answer, prompt))
	f.Add(body(`"max_tokens":9,"thinking":{"type":"enabled","budget_tokens":2000},`, answer, prompt))
	f.Add(stream)
	f.Fuzz(func(t *testing.T, sent string) {
		watch(nil, []byte(sent))
		r, err := Dialect{habitstest.All}.Read(httptest.NewRequest(http.MethodPost, createPath, nil), wire.NewScanner([]byte(sent)))
		if err != nil {
			return
		}
		r.Step()
		history := r.History()
		edits := []wire.Edit{{Kind: wire.TopLevel, Model: r.Model(), Level: level.Low}, {Kind: wire.SystemText, Text: "terse"}}
		for i, at := range append(slices.Clone(history.Replies), history.Next) {
			if i < len(history.Replies) {
				history.Marks(i)
			}
			edits = append(edits, wire.Edit{Kind: wire.InHistory, Model: r.Model(), Level: level.Low, At: at})
		}
		if edited := spliced(sent, r.Apply(edits, signing)); read(t, edited).History().Next != history.Next {
			t.Errorf("the edits changed the history: %s", edited)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	listing := wire.Quote(strings.Repeat("12\t\treturn fmt.Errorf(\"load it: %w\", err)\n", 150))
	turn := called + "," + strings.Replace(result, `"ok"`, listing, 1)
	for _, size := range []int{100_000, 1_000_000, 10_000_000} {
		sent := []byte(body(atHigh, append([]string{prompt}, slices.Repeat([]string{turn}, size/len(turn))...)...))
		request := httptest.NewRequest(http.MethodPost, createPath, nil)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(len(sent)))
			for b.Loop() {
				r, _ := Dialect{habitstest.All}.Read(request, wire.NewScanner(sent))
				r.Apply(nil, signing)
				r.Step()
			}
		})
	}
}
