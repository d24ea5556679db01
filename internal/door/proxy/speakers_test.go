package proxy

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// A speaker is how a client writes one dialect, so that one generator serves them all.
type speaker struct {
	name   string
	models []string
	path   func(model string) string
	// body takes the model, the system prompt and the items, and asks for high.
	body, user string
	// echo returns what a client adds to its history for a reply, and the results of that reply's calls.
	echo func(reply gjson.Result) (items, results []string)
	// session names the header for a conversation's id. Subagent and side add the headers for those requests.
	session        string
	subagent, side []string
	// chained clients name the previous response, and go back to the whole history when they lose it.
	chained bool
}

const failedOutput = `"Exit code: 1\nOutput:\n"`

func fixedPath(path string) func(string) string { return func(string) string { return path } }

func eachOf(list gjson.Result, format string) (texts []string) {
	for _, element := range list.Array() {
		texts = append(texts, fmt.Sprintf(format, element.Raw))
	}
	return texts
}

// joined returns one item that holds all the parts, or none.
func joined(format string, parts []string) []string {
	if len(parts) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(format, strings.Join(parts, ","))}
}

var responsesSpeaker = speaker{
	name: "responses", models: []string{"gpt-6.1-sol", "gpt-5.5", "gpt-6-astra"}, path: fixedPath("/v1/responses"),
	body: `{"model":%q, "reasoning":{"effort":"high"},"instructions":%q,"input":[%s]}`, user: `{"role":"user", "content":%q}`,
	echo: func(reply gjson.Result) ([]string, []string) {
		return eachOf(reply.Get("output"), "%s"),
			eachOf(reply.Get("output.#.call_id"), `{"type":"function_call_output","call_id":%s,"output":`+failedOutput+`}`)
	},
	session: "Session-Id", subagent: []string{"X-Openai-Subagent", "worker", "Thread-Id", "worker"},
	side: []string{"X-Codex-Turn-Metadata", `{"request_kind":"compaction"}`},
}

func speakers() []speaker {
	chained := responsesSpeaker
	chained.name, chained.chained = "previous_response_id", true
	return []speaker{responsesSpeaker, chained, {
		name: "messages", models: []string{"claude-opus-5-5", "claude-sonnet-4-6", "claude-opus-5"}, path: fixedPath("/v1/messages"),
		body: `{"model":%q, "max_tokens":32000,"cache_control":{"type":"ephemeral"},"output_config":{"effort":"high"},` +
			`"system":[{"type":"text","text":%q}],"messages":[%s]}`,
		user: `{"role":"user", "content":%q}`,
		echo: func(reply gjson.Result) ([]string, []string) {
			results := eachOf(reply.Get(`content.#(type=="tool_use")#.id`), `{"type":"tool_result","tool_use_id":%s,"is_error":true,"content":`+failedOutput+`}`)
			return []string{`{"role":"assistant","content":` + reply.Get("content").Raw + `}`}, joined(`{"role":"user","content":[%s]}`, results)
		},
		session: "X-Claude-Code-Session-Id", subagent: []string{"X-Claude-Code-Agent-Id", "worker"},
		side: []string{"X-Claude-Code-Request-Class", "auxiliary"},
	}, {
		name: "chat", models: []string{"gpt-5.5", "gpt-5.6-sol"}, path: fixedPath("/v1/chat/completions"),
		body: `{"model":%q, "reasoning_effort":"high","messages":[{"role":"system","content":%q},%s]}`, user: `{"role":"user", "content":%q}`,
		echo: func(reply gjson.Result) ([]string, []string) {
			message := reply.Get("choices.0.message")
			return []string{message.Raw}, eachOf(message.Get("tool_calls.#.id"), `{"role":"tool","tool_call_id":%s,"content":`+failedOutput+`}`)
		},
		session: "X-Session-Id", subagent: []string{"X-Parent-Session-Id", "s0", "X-Session-Id", "worker"},
	}, {
		name: "gemini", models: []string{"gemini-3.8-flash", "gemini-3-pro-preview"},
		path: func(model string) string { return "/v1beta/models/" + model + ":generateContent" },
		body: `{"model":%q, "generationConfig":{"thinkingConfig":{"thinkingLevel":"HIGH"}},"systemInstruction":{"parts":[{"text":%q}]},"contents":[%s]}`,
		user: `{"role":"user", "parts":[{"text":%q}]}`,
		echo: func(reply gjson.Result) ([]string, []string) {
			content := reply.Get("candidates.0.content")
			results := eachOf(content.Get("parts.#.functionCall.name"), `{"functionResponse":{"name":%s,"response":{"error":"it broke"}}}`)
			return []string{content.Raw}, joined(`{"role":"user","parts":[%s]}`, results)
		},
	}}
}
