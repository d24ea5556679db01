package standin

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// longText is over every model's minimum for caching.
var longText = strings.Repeat("Follow the project's rules. ", 700)

// An answer is one request's record, with what the client received.
type answer struct {
	*Request
	header  http.Header
	body    []byte
	readErr error
}

func (a answer) get(path string) gjson.Result { return gjson.GetBytes(a.body, path) }

// send makes a request. headers alternate names and values.
func send(t *testing.T, s *Server, method, path string, body []byte, headers ...string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	received, err := io.ReadAll(response.Body)
	all := s.Requests()
	a := answer{all[len(all)-1], response.Header, received, err}
	equal(t, "recorded status", a.Status, response.StatusCode)
	return a
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// assertError checks an error's message as the client sees it. An empty want means success.
func assertError(t *testing.T, a answer, want string) {
	t.Helper()
	got := a.get("error.message").Str
	if (a.Status == http.StatusOK) != (want == "") || !strings.Contains(got, want) {
		t.Errorf("got %d %q, want %q", a.Status, got, want)
	}
}

// A chat is a conversation in one of the dialects. ask sends it with more entries and appends the reply.
type chat struct {
	t       *testing.T
	s       *Server
	path    string
	headers []string
	params  object
	history []object
}

func newClaudeChat(t *testing.T, s *Server, model string) *chat {
	return &chat{
		t: t, s: s, path: "/v1/messages",
		headers: []string{"X-Api-Key", "dummy", "Anthropic-Version", "2023-06-01", "Anthropic-Beta", markerBeta},
		params:  object{"model": model, "max_tokens": 8000, "system": longText, "cache_control": object{"type": "ephemeral"}},
	}
}

func newGPTChat(t *testing.T, s *Server, model string) *chat {
	return &chat{
		t: t, s: s, path: "/v1/responses",
		headers: []string{"Authorization", "Bearer dummy"},
		params:  object{"model": model, "instructions": longText},
	}
}

func (c *chat) beta(names string) { c.headers = append(c.headers, "Anthropic-Beta", names) }

func (c *chat) ask(entries ...object) answer {
	c.t.Helper()
	c.history = append(c.history, entries...)
	key := "input"
	if strings.HasPrefix(c.path, "/v1/messages") {
		key = "messages"
	}
	a := send(c.t, c.s, http.MethodPost, c.path, marshal(with(c.params, object{key: c.history})), c.headers...)
	if content := a.get("content"); content.Exists() {
		c.history = append(c.history, object{"role": "assistant", "content": content.Value()})
	}
	for _, item := range a.get("output").Array() {
		c.history = append(c.history, item.Value().(object))
	}
	return a
}

func user(s string) object      { return object{"role": "user", "content": s} }
func assistant(s string) object { return object{"role": "assistant", "content": s} }
func system(s string) object    { return object{"role": "system", "content": s} }
func effort(l string) object    { return object{"effort": l} }

func marker(level string) object {
	return object{"role": "system", "content": []any{}, "output_config": effort(level)}
}

func update(level string) object {
	return object{"type": "configuration_update", "reasoning": effort(level)}
}

func toolUse(id string) object {
	return object{"role": "assistant", "content": []object{{"type": "tool_use", "id": id, "name": "bash", "input": object{}}}}
}

func toolResult(id string, more ...object) object {
	return object{"role": "user", "content": append([]object{{"type": "tool_result", "tool_use_id": id, "content": "ok"}}, more...)}
}

func textBlock(s string) object { return object{"type": "text", "text": s} }
