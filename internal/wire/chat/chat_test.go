package chat

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/testkit/habitstest"
	"effort/internal/wire"
)

const (
	prompt = `{"role":"user","content":"go"}`
	called = `{"role":"assistant","content":null,"tool_calls":[{"id":"c","function":{"name":"bash","arguments":"{\"command\":\"make\"}"}}]}`
	failed = `{"role":"tool","tool_call_id":"c","content":"boom\n\nCommand exited with code 2"}`
	atHigh = `"reasoning_effort":"high",`
	chunks = `data: {"choices":[{"delta":{"tool_calls":[{"id":"c"}]}}],"usage":null}

data: {"choices":[{"delta":{},"finish_reason":"tool_calls"}]}

data: {"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":9,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30},"completion_tokens_details":{"reasoning_tokens":4}}}

data: [DONE]
`
)

var edits = []wire.Edit{{Kind: wire.TopLevel, Model: "m", Level: level.Low}, {Kind: wire.SystemText, Text: "terse"}}

func body(fields string, messages ...string) string {
	return `{"model":"m",` + fields + `"messages":[` + strings.Join(messages, ",") + `]}`
}

func read(body string) (wire.Request, error) {
	return Dialect{habitstest.All}.Read(httptest.NewRequest(http.MethodPost, "/chat/completions", nil), wire.NewScanner([]byte(body)))
}

func mustRead(t *testing.T, body string) wire.Request {
	t.Helper()
	r, err := read(body)
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return r
}

func edited(body string, r wire.Request) string {
	return string(bytes.Join(wire.Pieces([]byte(body), r.Apply(edits, wire.Options{}).Splices), nil))
}

func watch(data string) (reply wire.Reply) {
	_, _ = (&wire.Stream{Event: Dialect{}.Watch(nil, &reply)}).Write([]byte(data))
	return reply
}

func TestEditsChangeOnlyTheirOwnBytes(t *testing.T) {
	system := func(content string) string { return `{"role":"system","content":` + content + `}` }
	const toolsAtNone = `"reasoning_effort":"none","tools":[{}],`
	for sent, want := range map[string]string{
		body(atHigh, system(`"a"`), prompt): body(`"reasoning_effort":"low",`, system(`"a\n\nterse"`), prompt),
		body("", system(`[{}]`), prompt):    body("", system(`[{},{"type":"text","text":"terse"}]`), prompt),
		body(toolsAtNone, prompt):           body(toolsAtNone, system(`"terse"`), prompt),
	} {
		if got := edited(sent, mustRead(t, sent)); got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}

func TestAToolMessageIsAContinuationOfTheStreamedReply(t *testing.T) {
	r := mustRead(t, body(atHigh, prompt, called, failed))
	if st := r.Step(); st.Kind != step.Continuation || st.ClientLevel != level.High || st.Tools[0].Input != "make" || st.Tools[0].Result != step.Failed {
		t.Errorf("got %+v", st)
	}
	reply, want := watch(chunks), step.Usage{Input: 10, CacheRead: 60, CacheWrite: 30, Output: 9, Reasoning: 4}
	if reply.Usage != want || !reply.Done || !slices.Equal(reply.Marks, r.History().Marks(0)) {
		t.Errorf("got %+v", reply)
	}
}

func FuzzReadAndEdit(f *testing.F) {
	f.Add(body(atHigh, `{"role":"developer","content":"a"}`, prompt, called, failed))
	f.Add(chunks)
	f.Fuzz(func(t *testing.T, sent string) {
		watch(sent)
		r, err := read(sent)
		if err != nil {
			return
		}
		r.Step()
		if after := edited(sent, r); mustRead(t, after).History().Next != r.History().Next {
			t.Errorf("the edits changed the history: %s", after)
		}
	})
}
