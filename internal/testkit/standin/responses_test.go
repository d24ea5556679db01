package standin

import (
	"net/http"
	"testing"

	"github.com/klauspost/compress/zstd"
)

const sol = "gpt-6.1-sol"

var chatGPTLogin = []string{"Authorization", "Bearer dummy", "Chatgpt-Account-Id", ChatGPTAccount}

func TestResponsesRefusals(t *testing.T) {
	hi := []object{user("hi")}
	updated := []object{user("hi"), update("low")}
	cases := []struct {
		name, model, path string
		params            object
		headers           []string
		input             []object
		want              string
	}{
		{name: "an update", model: sol, input: updated},
		{name: "an update before a compaction trigger", model: sol, input: []object{user("hi"), update("low"), {"type": "compaction_trigger"}}},
		{name: "compaction without an update", model: sol, path: "/v1/responses/compact", input: hi},
		{name: "no key", model: sol, headers: []string{"Authorization", ""}, input: hi, want: "Missing bearer"},
		{name: "an unknown model", model: "gpt-9", input: hi, want: "does not exist"},
		{name: "no input", model: sol, want: "'input'"},
		{name: "no low", model: "gpt-5.4-pro", params: object{"reasoning": effort("low")}, input: hi,
			want: "Unsupported value: 'low' is not supported with the 'gpt-5.4-pro' model."},
		{name: "a bad level in an update", model: sol, input: []object{user("hi"), update("none")}, want: "'none' is not supported"},
		{name: "a model without updates", model: "gpt-5.6-sol", input: updated, want: "with this model"},
		{name: "adjacent updates", model: sol, input: []object{user("hi"), update("low"), update("high")}, want: "adjacent"},
		{name: "truncation", model: sol, params: object{"truncation": "auto"}, input: updated, want: "automatic truncation"},
		{name: "automatic compaction", model: sol, params: object{"context_management": []object{{"type": "compaction"}}}, input: updated,
			want: "automatic compaction"},
		{name: "the compact endpoint", model: sol, path: "/v1/responses/compact", input: updated, want: "/responses/compact"},
		{name: "pro mode", model: sol, params: object{"reasoning": object{"mode": "pro"}}, input: updated,
			want: "The 'configuration_update' item type is not supported with pro or tournament models."},
		{name: "a call with no output", model: sol, input: []object{{"type": "function_call", "call_id": "c"}}, want: "No tool output"},
		{name: "an output with no call", model: sol, input: []object{{"type": "function_call_output", "call_id": "c"}}, want: "No tool call"},
		{name: "an unknown previous response", model: sol, params: object{"previous_response_id": "resp_1"}, input: hi, want: "not found"},
		{name: "a ChatGPT login at the API", model: sol, headers: chatGPTLogin, input: hi, want: "insufficient permissions"},
		{name: "a key at ChatGPT", model: sol, path: chatGPTBase + "/responses", input: hi, want: "authentication token"},
		{name: "ChatGPT without streaming", model: sol, path: chatGPTBase + "/responses", headers: chatGPTLogin, input: hi, want: "Stream must"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			chat := newGPTChat(t, New(t), c.model)
			chat.params, chat.headers = with(chat.params, c.params), append(chat.headers, c.headers...)
			if c.path != "" {
				chat.path = c.path
			}
			assertError(t, chat.ask(c.input...), c.want)
		})
	}
}

func TestAnUpdateHoldsThroughPreviousResponseID(t *testing.T) {
	chat := newGPTChat(t, New(t), sol)
	first := chat.ask(user("one"), update("low"))
	chat.history, chat.params["previous_response_id"] = nil, first.get("id").Str
	second := chat.ask(object{"type": "configuration_update", "text": object{}}, user("two"))

	equal(t, "effective", second.Effective, "low")
	equal(t, "echoed level", second.get("reasoning.effort").Str, "medium")
}

func TestChatGPTTakesZstdAndReportsLimits(t *testing.T) {
	s := New(t)
	s.SetQuotaUsed(42.5)
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	body := marshal(object{"model": sol, "input": "hi", "stream": true, "store": false})
	raw := encoder.EncodeAll(body, nil)
	headers := append([]string{"Content-Encoding", "zstd"}, chatGPTLogin...)

	a := send(t, s, http.MethodPost, chatGPTBase+"/responses", raw, headers...)
	equal(t, "status", a.Status, http.StatusOK)
	equal(t, "raw", string(a.Raw), string(raw))
	equal(t, "body", string(a.Body), string(body))
	equal(t, "used", a.header.Get("X-Codex-Primary-Used-Percent"), "42.5")
	assertError(t, send(t, s, http.MethodPost, chatGPTBase+"/responses", body, headers...), "could not be read")
}

func TestWebSocketIsRefusedWith426(t *testing.T) {
	a := send(t, New(t), http.MethodGet, "/v1/responses", nil, "Connection", "Upgrade", "Upgrade", "websocket")
	equal(t, "status", a.Status, http.StatusUpgradeRequired)
}
