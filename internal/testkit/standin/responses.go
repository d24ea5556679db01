package standin

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A responsesCall is a parsed request to OpenAI's Responses API.
type responsesCall struct {
	Model              string   `json:"model"`
	Stream             bool     `json:"stream"`
	Store              *bool    `json:"store"`
	Generate           *bool    `json:"generate"`
	Instructions       string   `json:"instructions"`
	Tools              []any    `json:"tools"`
	Input              items    `json:"input"` // the whole history, once PreviousResponseID is resolved
	PreviousResponseID string   `json:"previous_response_id"`
	Truncation         string   `json:"truncation"`
	ContextManagement  []object `json:"context_management"`
	PromptCacheKey     string   `json:"prompt_cache_key"`
	PromptCacheOptions object   `json:"prompt_cache_options"`
	Reasoning          struct {
		Effort string `json:"effort"`
		Mode   string `json:"mode"`
	} `json:"reasoning"`
	Text struct {
		Verbosity string `json:"verbosity"`
		Format    struct {
			Schema object `json:"schema"`
		} `json:"format"`
	} `json:"text"`

	model           Model
	compactEndpoint bool
}

// items is input in its list form. A bare string means one user message.
type items []object

func (in *items) UnmarshalJSON(data []byte) error {
	var s string
	if data[0] == '"' && json.Unmarshal(data, &s) == nil {
		*in = items{{"role": "user", "content": s}}
		return nil
	}
	return json.Unmarshal(data, (*[]object)(in))
}

func isUpdate(item object) bool { return item["type"] == "configuration_update" }

// updateLevel is "" for other items, and for an update that changes something else.
func updateLevel(item object) string {
	if reasoning, ok := item["reasoning"].(object); ok && isUpdate(item) {
		return text(reasoning, "effort")
	}
	return ""
}

func (s *Server) routeResponses(mux *http.ServeMux) {
	for _, base := range []string{"/v1", chatGPTBase} {
		s.route(mux, "POST "+base+"/responses", s.serveResponses)
		s.route(mux, "POST "+base+"/responses/compact", s.serveResponses)
		s.route(mux, "POST "+base+"/responses/input_tokens", s.countResponseTokens)
		s.route(mux, "GET "+base+"/responses", s.serveSocket)
	}
}

func (s *Server) serveResponses(x *exchange) {
	x.w.Header().Set("X-Request-Id", "req_"+x.ID)
	if x.viaChatGPT() {
		setCodexHeaders(x.w.Header(), x.Request)
	}
	call, refused := s.readResponses(x.Request, nil)
	if refused == nil {
		refused = s.answer(x.Request, call.prompt())
	}
	if refused != nil {
		x.refuse(refused, openAIError)
		return
	}
	response := call.response(x.Request)
	s.keepResponse(call, response)
	if call.Stream && !call.compactEndpoint {
		x.sendEvents(responseEvents(response))
	} else {
		x.sendJSON(http.StatusOK, response)
	}
}

func (s *Server) countResponseTokens(x *exchange) {
	call, refused := s.readResponses(x.Request, nil)
	if x.Kind = Count; refused != nil {
		x.refuse(refused, openAIError)
		return
	}
	x.sendJSON(http.StatusOK, object{"object": "response.input_tokens", "input_tokens": call.prompt().end.tokens * s.scale})
}

// readResponses parses and checks a request, and describes it in r. Local holds the responses that only
// the request's connection knows.
func (s *Server) readResponses(r *Request, local map[string][]object) (*responsesCall, *refusal) {
	r.Kind = Main
	if refused := checkOpenAILogin(r); refused != nil {
		return nil, refused
	}
	call := &responsesCall{compactEndpoint: strings.HasSuffix(r.Path, "/compact")}
	if err := json.Unmarshal(r.Body, call); err != nil {
		return nil, invalid("We could not parse the JSON body of your request: %v", err)
	}
	if refused := s.recallResponse(call, local); refused != nil {
		return nil, refused
	}
	var known bool
	call.model, known = s.model(call.Model, Responses)
	call.describe(r)
	if !known {
		return nil, invalid("The requested model '%s' does not exist.", call.Model).about("model", "model_not_found")
	}
	return call, call.check(r)
}

// history is all that a response's id stands for.
func (c *responsesCall) history(response object) []object {
	return slices.Concat(c.Input, response["output"].([]object))
}

// keepResponse makes a response available to previous_response_id, unless the call forbids storing it.
func (s *Server) keepResponse(call *responsesCall, response object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if call.Store == nil || *call.Store {
		s.stored[text(response, "id")] = call.history(response)
	}
}

// recallResponse puts the history that previous_response_id names in front of the call's input.
func (s *Server) recallResponse(call *responsesCall, local map[string][]object) *refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	history, ok := local[call.PreviousResponseID]
	if !ok {
		history, ok = s.stored[call.PreviousResponseID]
	}
	if !ok && call.PreviousResponseID != "" {
		return invalid("Previous response with id '%s' not found.", call.PreviousResponseID).
			about("previous_response_id", "previous_response_not_found")
	}
	call.Input = slices.Concat(history, call.Input)
	return nil
}

func (c *responsesCall) describe(r *Request) {
	r.Model, r.TopLevel, r.Tools = c.Model, c.Reasoning.Effort, toolNames(c.Tools)
	r.Conversation = cmp.Or(r.Header.Get("Thread-Id"), r.Header.Get("Session-Id"))
	r.Effective = c.topLevel()
	r.schema = c.Text.Format.Schema
	r.Kind = c.kind(r.Header)
	r.History = marshal(c.Input)

	inReply := false
	for _, item := range c.Input {
		itemType := text(item, "type")
		fromModel := item["role"] == "assistant" || itemType == "reasoning" || strings.HasSuffix(itemType, "_call")
		switch {
		case fromModel && !inReply:
			r.sawReply()
		case strings.HasSuffix(itemType, "_call_output"):
			r.sawToolOutput(item["output"])
		case itemType == "additional_tools":
			r.Tools = append(r.Tools, toolNames(item["tools"])...)
		case updateLevel(item) != "":
			r.Effective = updateLevel(item)
			r.InBand = append(r.InBand, r.Effective)
		case item["role"] == "user" || itemType == "agent_message":
			said := flatten(item["content"])
			injected := hasAnyPrefix(said, "# AGENTS.md instructions for ", "<environment_context>")
			if !injected && (itemType != "agent_message" || strings.Contains(said, "NEW_TASK")) {
				r.sawInput(said, true)
			}
		}
		inReply = fromModel
	}
}

func (c *responsesCall) kind(h http.Header) Kind {
	triggered := len(c.Input) > 0 && c.Input[len(c.Input)-1]["type"] == "compaction_trigger"
	switch {
	case c.warmsUp():
		return WarmUp
	case c.compactEndpoint || triggered:
		return Compaction
	case gjson.Get(h.Get("X-Codex-Turn-Metadata"), "thread_source").Str == "thread_title":
		return Side
	case h.Get("X-Openai-Subagent") != "" || h.Get("X-Parent-Session-Id") != "":
		return Subagent
	default:
		return Main
	}
}

func (c *responsesCall) warmsUp() bool {
	return c.Generate != nil && !*c.Generate || c.PromptCacheOptions["prewarm"] == true
}

func (c *responsesCall) topLevel() string { return cmp.Or(c.Reasoning.Effort, c.model.Default) }

// prompt puts the top-level effort and verbosity first: they rewrite hidden instructions, so a change loses everything.
func (c *responsesCall) prompt() prompt {
	start := mark{}.under(c.Model, c.PromptCacheKey, c.topLevel(), c.Text.Verbosity).then(c.Instructions).then(c.Tools)
	var read []object
	for _, item := range c.Input {
		read = append(read, asRead(item))
	}
	return automaticPrompt(c.model, start, read, c.lifetime())
}

// asRead returns what the model reads of an item, which is the same whether the provider kept its own item or
// a client echoed it with other bookkeeping.
func asRead(item object) object {
	if item["role"] == "assistant" {
		return object{"role": "assistant", "content": flatten(gjson.ParseBytes(marshal(item["content"])).Value())}
	}
	read := maps.Clone(item)
	maps.DeleteFunc(read, func(key string, value any) bool {
		return value == nil || key == "id" || key == "status" || key == "internal_chat_message_metadata_passthrough"
	})
	return read
}

func (c *responsesCall) lifetime() time.Duration {
	if c.PromptCacheOptions["ttl"] == "12h" {
		return 12 * time.Hour
	}
	return 30 * time.Minute
}
