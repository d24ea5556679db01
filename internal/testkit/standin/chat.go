package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A chatCall is a parsed request to OpenAI's Chat Completions API, which serves the models of Responses.
type chatCall struct {
	Model         string   `json:"model"`
	Stream        bool     `json:"stream"`
	StreamOptions object   `json:"stream_options"`
	Effort        string   `json:"reasoning_effort"`
	Tools         []object `json:"tools"`
	Messages      []object `json:"messages"`

	model Model
}

func (s *Server) routeChat(mux *http.ServeMux) {
	// The second path is Groq's.
	for _, base := range []string{"/v1", "/openai/v1", openRouterBase, localBase} {
		s.route(mux, "POST "+base+"/chat/completions", s.serveChat)
	}
}

func (s *Server) serveChat(x *exchange) {
	call, refused := s.readChat(x.Request)
	if refused == nil {
		refused = s.answer(x.Request, call.prompt())
	}
	switch {
	case refused != nil:
		x.refuse(refused, openAIError)
	case call.Stream:
		x.sendEvents(call.chunks(x.Request))
		x.write([]byte("data: [DONE]\n\n"))
	default:
		message, finish := chatMessage(x.Request)
		completion := call.envelope(x.Request, "chat.completion", object{"index": 0, "message": message, "finish_reason": finish})
		x.sendJSON(http.StatusOK, with(completion, object{"usage": chatUsage(x.Usage)}))
	}
}

// readChat parses and checks a request, and describes it in r.
func (s *Server) readChat(r *Request) (*chatCall, *refusal) {
	r.Kind = Main
	if refused := checkOpenAILogin(r); refused != nil {
		return nil, refused
	}
	call := &chatCall{}
	if err := json.Unmarshal(r.Body, call); err != nil {
		return nil, invalid("We could not parse the JSON body of your request: %v", err)
	}
	if refused := call.takeEffort(r); refused != nil {
		return nil, refused
	}
	var known bool
	call.model, known = s.model(call.Model, Responses)
	call.describe(r)
	if !known {
		return nil, invalid("The requested model '%s' does not exist.", call.Model).about("model", "model_not_found")
	}
	return call, cmp.Or(call.checkOptions(), call.checkMessages())
}

func (c *chatCall) level() string { return cmp.Or(c.Effort, c.model.Default) }

func (c *chatCall) describe(r *Request) {
	r.Model, r.TopLevel, r.Effective = c.Model, c.Effort, c.level()
	r.Conversation = r.Header.Get("X-Session-Id")
	if r.Header.Get("X-Parent-Session-Id") != "" {
		r.Kind = Subagent
	}
	for _, tool := range c.Tools {
		function, _ := tool["function"].(object)
		r.Tools = append(r.Tools, text(function, "name"))
	}
	for _, m := range c.Messages {
		switch m["role"] {
		case "user":
			r.sawInput(flatten(m["content"]), true)
		case "assistant":
			r.sawReply()
		case "tool":
			r.sawToolOutput(m["content"])
		}
	}
}

func (c *chatCall) checkOptions() *refusal {
	switch {
	case len(c.Messages) == 0:
		return invalid("Missing required parameter: 'messages'.").about("messages", "missing_required_parameter")
	case c.Effort != "" && !slices.Contains(c.model.Levels, c.Effort):
		return invalid("Unsupported value: 'reasoning_effort' does not support '%s' with this model.", c.Effort).about("reasoning_effort", "unsupported_value")
	case len(c.Tools) > 0 && strings.HasPrefix(c.Model, "gpt-6") && c.level() != "none":
		return invalid("Function tools with reasoning_effort are not supported for %s in /v1/chat/completions.", c.Model)
	case c.StreamOptions != nil && !c.Stream:
		return invalid("The 'stream_options' parameter is only allowed when 'stream' is enabled.")
	}
	return nil
}

// checkMessages wants known roles, and each tool call answered before anything else is said.
func (c *chatCall) checkMessages() *refusal {
	const unanswered = "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'."
	var open []string
	for i, m := range c.Messages {
		role, answered := text(m, "role"), slices.Index(open, text(m, "tool_call_id"))
		calls, _ := m["tool_calls"].([]any)
		switch {
		case !slices.Contains([]string{"system", "developer", "user", "assistant", "tool"}, role):
			return invalid("Invalid value: '%s'.", role).about(fmt.Sprintf("messages[%d].role", i), "invalid_value")
		case m["content"] == nil && len(calls) == 0:
			return invalid("Invalid value for 'content': expected a string, got null.")
		case role == "tool" && answered < 0:
			return invalid("Messages with role 'tool' must be a response to a preceding message with 'tool_calls'.")
		case role == "tool":
			open = slices.Delete(open, answered, answered+1)
		case len(open) > 0:
			return invalid(unanswered)
		}
		for _, entry := range calls {
			call, _ := entry.(object)
			open = append(open, text(call, "id"))
		}
	}
	if len(open) > 0 {
		return invalid(unanswered)
	}
	return nil
}

// prompt assumes that a change of effort loses the cache, as it does on Responses.
func (c *chatCall) prompt() prompt {
	return automaticPrompt(c.model, mark{}.under(c.Model, c.level()).then(c.Tools), c.Messages, 30*time.Minute)
}

// Other hosts serve Chat Completions under these paths. Only they take the other spellings of the level.
const (
	openRouterBase = "/api/v1"
	localBase      = "/local/v1" // as llama.cpp and vLLM do, it hands chat_template_kwargs to the template
)

// takeEffort reads the host's own spelling of the level. It refuses another host's, and two that disagree.
func (c *chatCall) takeEffort(r *Request) *refusal {
	for base, path := range map[string]string{openRouterBase: "reasoning.effort", localBase: "chat_template_kwargs.reasoning_effort"} {
		member, _, _ := strings.Cut(path, ".")
		stated := r.Get(path).Str
		switch {
		case r.Get(member).Exists() && !strings.HasPrefix(r.Path, base):
			return invalid("Unknown parameter: '%s'.", member).about(member, "unknown_parameter")
		case stated != "" && c.Effort != "" && stated != c.Effort:
			return invalid("'%s' and 'reasoning_effort' disagree.", path)
		}
		c.Effort = cmp.Or(stated, c.Effort)
	}
	return nil
}
