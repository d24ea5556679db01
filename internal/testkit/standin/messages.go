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

const messagesBodyLimit = 32 << 20

// A messagesCall is a parsed request to Anthropic's Messages API.
type messagesCall struct {
	Model        string    `json:"model"`
	MaxTokens    int       `json:"max_tokens"`
	Stream       bool      `json:"stream"`
	System       blocks    `json:"system"`
	Tools        []any     `json:"tools"`
	Messages     []message `json:"messages"`
	CacheControl object    `json:"cache_control"`
	OutputConfig struct {
		Effort string `json:"effort"`
		Format struct {
			Schema object `json:"schema"`
		} `json:"format"`
	} `json:"output_config"`
	Thinking struct {
		Type         string `json:"type"`
		BudgetTokens int    `json:"budget_tokens"`
		BlockBinding object `json:"block_binding"`
	} `json:"thinking"`
	Thread *struct {
		Type     string `json:"type"`
		Previous string `json:"previous_message_id"`
	} `json:"thread"`

	model   Model
	betas   []string
	summary string   // the id of the compaction that the history starts from
	dropped []object // input_transformations: the thinking that drop_block removed
}

type message struct {
	Role         string `json:"role"`
	Content      blocks `json:"content"`
	OutputConfig object `json:"output_config"`
}

func (m message) effort() string { return text(m.OutputConfig, "effort") }

// blocks is content in its list form. A bare string means one text block.
type blocks []object

func (b *blocks) UnmarshalJSON(data []byte) error {
	var s string
	if data[0] == '"' && json.Unmarshal(data, &s) == nil {
		*b = blocks{{"type": "text", "text": s}}
		return nil
	}
	return json.Unmarshal(data, (*[]object)(b))
}

// values returns one member of every block of a type.
func (b blocks) values(blockType, key string) []string {
	var values []string
	for _, block := range b {
		if block["type"] == blockType {
			values = append(values, text(block, key))
		}
	}
	return values
}

func (s *Server) routeMessages(mux *http.ServeMux) {
	s.route(mux, "POST /v1/messages", s.serveMessages)
	s.route(mux, "POST /v1/messages/count_tokens", s.serveMessages)
	s.route(mux, "POST /v1/projects/{project}/locations/{location}/publishers/anthropic/models/{call}", s.serveMessages)
	s.route(mux, "HEAD /api/hello", func(x *exchange) { x.sendJSON(http.StatusOK, object{}) })
}

func (s *Server) serveMessages(x *exchange) {
	x.w.Header().Set("Request-Id", "req_"+x.ID)
	if x.Header.Get("Authorization") != "" {
		setSubscriptionLimits(x.w.Header(), x.Request)
	}
	call, refused := s.readMessages(x.Request)
	if refused == nil && x.Kind == Count {
		x.sendJSON(http.StatusOK, object{"input_tokens": call.prompt().end.tokens * s.scale})
		return
	}
	if refused == nil {
		refused = s.answer(x.Request, call.prompt())
	}
	if refused != nil {
		x.refuse(refused, anthropicError)
		return
	}
	s.keepThread(call, x.Request)
	if call.Stream {
		x.sendEvents(call.events(x.Request))
	} else {
		x.sendJSON(http.StatusOK, call.reply(x.Request))
	}
}

// readMessages parses and checks a request, and describes it in r.
func (s *Server) readMessages(r *Request) (*messagesCall, *refusal) {
	r.Kind = Main
	switch {
	case r.Header.Get("X-Api-Key") == "" && r.Header.Get("Authorization") == "":
		return nil, &refusal{status: http.StatusUnauthorized, message: "x-api-key header is required"}
	case r.Header.Get("Anthropic-Version") == "" && !onVertex(r):
		return nil, invalid("anthropic-version: header is required")
	case len(r.Body) > messagesBodyLimit:
		return nil, &refusal{status: http.StatusRequestEntityTooLarge, message: "Request exceeds the maximum size"}
	}

	call := &messagesCall{}
	if err := json.Unmarshal(r.Body, call); err != nil {
		return nil, invalid("The request body is not valid JSON: %v", err)
	}
	if onVertex(r) {
		if refused := call.takeVertexModel(r); refused != nil {
			return nil, refused
		}
	}
	for beta := range strings.SplitSeq(strings.Join(r.Header.Values("Anthropic-Beta"), ","), ",") {
		call.betas = append(call.betas, strings.TrimSpace(beta))
	}
	var known bool
	call.model, known = s.model(call.Model, Messages)
	call.summary = s.newestSummary(r)
	broken := s.joinThread(call)
	call.describe(r)
	if broken != nil {
		return nil, broken
	}
	if !known {
		return nil, &refusal{status: http.StatusNotFound, message: "model: " + call.Model}
	}
	if r.Kind == WarmUp {
		return call, call.checkPrewarm(r)
	}
	if r.Kind != Count && call.MaxTokens < 1 {
		return nil, invalid("max_tokens: Field required")
	}
	return call, call.check()
}

func (c *messagesCall) describe(r *Request) {
	r.Model, r.TopLevel, r.Tools = c.Model, c.OutputConfig.Effort, toolNames(c.Tools)
	r.Conversation = cmp.Or(r.Header.Get("X-Claude-Code-Agent-Id"), r.Header.Get("X-Claude-Code-Session-Id"), r.Header.Get("X-Session-Id"))
	r.Effective = c.topLevel()
	r.schema = c.OutputConfig.Format.Schema

	// A marker acts at once only straight after new user input. Anywhere else it sleeps until there is some.
	afterInput := false
	for _, m := range c.Messages {
		switch m.Role {
		case "assistant":
			afterInput = false
			r.sawReply()
		case "user":
			afterInput = describeUserMessage(r, m)
		}
		if level := m.effort(); level != "" {
			r.InBand = append(r.InBand, level)
			r.Dormant = level
		}
		if afterInput && r.Dormant != "" {
			r.Effective, r.Dormant = r.Dormant, ""
		}
	}
	r.Kind = c.kind(r)
}

// describeUserMessage reports whether m holds new input, which is anything but tool results.
func describeUserMessage(r *Request, m message) bool {
	results := 0
	for _, block := range m.Content {
		if block["type"] == "tool_result" {
			results++
			r.sawToolOutput(block["content"])
		}
	}
	if results == len(m.Content) {
		return false
	}
	texts := m.Content.values("text", "text")
	typed := slices.DeleteFunc(slices.Clone(texts), func(s string) bool {
		return hasAnyPrefix(s, "<system-reminder>", "<local-command-", "<command-name>")
	})
	if len(typed) == 0 {
		typed = texts
	}
	r.sawInput(strings.Join(typed, "\n"), results == 0)
	return true
}

// kind goes by Claude Code's hint header, and without it by the wording of the client's own prompts.
func (c *messagesCall) kind(r *Request) Kind {
	newest := strings.Join(c.neighbour(len(c.Messages), -1).Content.values("text", "text"), "\n")
	class := r.Header.Get("X-Claude-Code-Request-Class")
	switch {
	case strings.HasSuffix(r.Path, "/count_tokens"), strings.HasSuffix(r.Path, "/count-tokens:rawPredict"):
		return Count
	case r.Get("max_tokens").Raw == "0":
		return WarmUp
	case class == "compaction" || strings.Contains(newest, "CRITICAL: Respond with TEXT ONLY"):
		return Compaction
	case class == "auxiliary", r.schema != nil && len(r.Tools) == 0,
		hasAnyPrefix(newest, "[SUGGESTION MODE:", "<system-reminder>This is a side question", "Here is the first message of the conversation:"):
		return Side
	case r.Header.Get("X-Claude-Code-Agent-Id") != "" || r.Header.Get("X-Parent-Session-Id") != "":
		return Subagent
	default:
		return Main
	}
}

func (c *messagesCall) topLevel() string { return cmp.Or(c.OutputConfig.Effort, c.model.Default) }

func (c *messagesCall) thinkingType() string {
	if c.Thinking.Type == "" && len(c.model.Thinking) > 0 {
		return c.model.Thinking[0]
	}
	return c.Thinking.Type
}

func (c *messagesCall) thinks() bool {
	return c.thinkingType() == "adaptive" || c.thinkingType() == "enabled"
}

func setSubscriptionLimits(h http.Header, r *Request) {
	h.Set("Anthropic-Ratelimit-Unified-Status", "allowed")
	for name, window := range map[string]time.Duration{"5h": 5 * time.Hour, "7d": 7 * 24 * time.Hour} {
		h.Set("Anthropic-Ratelimit-Unified-"+name+"-Utilization", fmt.Sprint(r.quotaUsed/100))
		h.Set("Anthropic-Ratelimit-Unified-"+name+"-Reset", fmt.Sprint(r.Time.Add(window/2).Unix()))
	}
}

var anthropicErrorTypes = map[int]string{
	400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error",
	404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error", 504: "timeout_error", 529: "overloaded_error",
}

func anthropicError(r *Request, refused *refusal) object {
	return object{
		"type":       "error",
		"error":      object{"type": cmp.Or(anthropicErrorTypes[refused.status], "api_error"), "message": refused.message},
		"request_id": "req_" + r.ID,
	}
}
