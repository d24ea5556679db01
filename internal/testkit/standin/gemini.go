package standin

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var geminiModels = map[string]Model{
	"gemini-4-neon":          geminiWith("high", "low", "medium", "high", "xhigh"),
	"gemini-4-hydrogen":      geminiWith("high", "low", "medium", "high", "xhigh"),
	"gemini-4-argon":         geminiWith("medium", "low", "medium", "high"),
	"gemini-3.8-flash":       geminiWith("medium", "low", "medium", "high"),
	"gemini-3.5-flash":       geminiWith("medium", "minimal", "low", "medium", "high"),
	"gemini-3.5-flash-lite":  geminiWith("minimal", "minimal", "low", "medium", "high"),
	"gemini-3.1-flash-lite":  geminiWith("minimal", "minimal", "low", "medium", "high"),
	"gemini-3.1-pro-preview": geminiWith("high", "low", "medium", "high"),
	"gemini-3-pro-preview":   geminiWith("high", "low", "high"),
	"gemini-2.5-pro":         geminiWith("-1"),
	"gemini-2.5-flash":       geminiWith("-1"),
	"gemini-2.5-flash-lite":  geminiWith("0"),

	"gemini-3.1-pro-preview-customtools": geminiWith("high", "low", "medium", "high"),
}

func geminiWith(defaultLevel string, levels ...string) Model {
	return Model{Dialect: Gemini, Levels: levels, Default: defaultLevel, MinCacheable: 4096, FreeWrites: true}
}

// A geminiCall is a parsed request. Its names are in camelCase, however they were sent.
type geminiCall struct {
	Contents []struct {
		Role  string   `json:"role"`
		Parts []object `json:"parts"`
	} `json:"contents"`
	SystemInstruction object   `json:"systemInstruction"`
	Tools             []object `json:"tools"`
	SessionID         string   `json:"sessionId"`
	GenerationConfig  struct {
		ResponseJSONSchema object `json:"responseJsonSchema"`
		ThinkingConfig     struct {
			ThinkingLevel  string `json:"thinkingLevel"`
			ThinkingBudget *int   `json:"thinkingBudget"`
		} `json:"thinkingConfig"`
	} `json:"generationConfig"`

	name, method, level string
	model               Model
	enveloped           bool
}

const codeAssistBase = "/v1internal:"

func (s *Server) routeGemini(mux *http.ServeMux) {
	for _, base := range []string{"/v1", "/v1beta", "/v1beta1/publishers/google", "/v1beta1/projects/{project}/locations/{location}/publishers/google"} {
		s.route(mux, "POST "+base+"/models/{call}", s.serveGemini)
	}
	for _, method := range []string{"generateContent", "streamGenerateContent", "countTokens"} {
		s.route(mux, "POST "+codeAssistBase+method, s.serveGemini)
	}
	s.route(mux, "POST "+codeAssistBase+"loadCodeAssist", func(x *exchange) {
		x.sendJSON(http.StatusOK, object{"currentTier": object{"id": "standard-tier"}, "cloudaicompanionProject": "dummy-project"})
	})
}

func (s *Server) serveGemini(x *exchange) {
	call, refused := s.readGemini(x.Request)
	if refused == nil && x.Kind == Count {
		x.sendJSON(http.StatusOK, object{"totalTokens": call.prompt().end.tokens})
		return
	}
	if refused == nil {
		refused = s.answer(x.Request, call.prompt())
	}
	switch {
	case refused != nil:
		x.refuse(refused, googleError)
	case call.method == "generateContent":
		x.sendJSON(http.StatusOK, call.chunk(x.Request, geminiParts(x.Request), true))
	case strings.Contains(x.Query, "alt=sse"):
		x.sendEvents(call.chunks(x.Request))
	default:
		x.begin(http.StatusOK, "application/json")
		x.write(marshal(call.chunks(x.Request)))
	}
}

// readGemini parses and checks a request, and describes it in r.
func (s *Server) readGemini(r *Request) (*geminiCall, *refusal) {
	r.Kind = Main
	if r.Header.Get("X-Goog-Api-Key")+r.Header.Get("Authorization") == "" && !strings.Contains(r.Query, "key=") {
		return nil, &refusal{status: http.StatusForbidden, message: "Method doesn't allow unregistered callers."}
	}
	var body object
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return nil, invalid("Invalid JSON payload received. %v", err)
	}
	if refused := toCamelCase(body); refused != nil {
		return nil, refused
	}
	call := &geminiCall{enveloped: strings.HasPrefix(r.Path, codeAssistBase)}
	call.name, call.method, _ = strings.Cut(r.Path[strings.LastIndexByte(r.Path, '/')+1:], ":")
	inner, _ := body["generateContentRequest"].(object)
	if call.enveloped {
		inner, _ = body["request"].(object)
		call.name = strings.TrimPrefix(cmp.Or(text(body, "model"), text(inner, "model")), "models/")
	}
	if inner != nil {
		body = inner
	}
	if err := json.Unmarshal(marshal(body), call); err != nil {
		return nil, invalid("Invalid JSON payload received. %v", err)
	}
	var known bool
	call.model, known = s.model(call.name, Gemini)
	call.describe(r)
	if !known {
		return nil, &refusal{status: http.StatusNotFound, message: "models/" + call.name + " is not found."}
	}
	return call, call.check(r)
}

var underscored = regexp.MustCompile(`_[a-z]`)

// toCamelCase renames the API's own fields, which it takes in either spelling, but not in both at once.
func toCamelCase(value any) *refusal {
	if list, ok := value.([]any); ok {
		for _, element := range list {
			if refused := toCamelCase(element); refused != nil {
				return refused
			}
		}
	}
	fields, _ := value.(object)
	for key, member := range fields {
		name := underscored.ReplaceAllStringFunc(key, func(s string) string { return strings.ToUpper(s[1:]) })
		if _, twice := fields[name]; twice && name != key {
			return invalid("Invalid JSON payload received. Field %q is set twice.", name)
		}
		delete(fields, key)
		fields[name] = member
		if slices.Contains([]string{"args", "response", "functionDeclarations", "responseJsonSchema"}, name) {
			continue
		}
		if refused := toCamelCase(member); refused != nil {
			return refused
		}
	}
	return nil
}

// describe gives a budget as its number, in the place of a level.
func (c *geminiCall) describe(r *Request) {
	thinking := c.GenerationConfig.ThinkingConfig
	r.Model, r.Conversation, r.schema = c.name, c.SessionID, c.GenerationConfig.ResponseJSONSchema
	if r.TopLevel = strings.ToLower(thinking.ThinkingLevel); thinking.ThinkingBudget != nil {
		r.TopLevel = strconv.Itoa(*thinking.ThinkingBudget)
	}
	c.level = cmp.Or(r.TopLevel, c.model.Default)
	r.Effective = c.level
	for _, tool := range c.Tools {
		r.Tools = append(r.Tools, toolNames(tool["functionDeclarations"])...)
	}
	switch {
	case c.method == "countTokens":
		r.Kind = Count
	case strings.Contains(flatten(c.SystemInstruction["parts"]), "distilling chat history"):
		r.Kind = Compaction
	case strings.HasPrefix(r.Header.Get("User-Agent"), "GeminiCLI") && len(r.Tools) == 0:
		r.Kind = Side
	case r.offers("complete_task") || r.Header.Get("X-Parent-Session-Id") != "":
		r.Kind = Subagent
	}

	for i, content := range c.Contents {
		if content.Role == "model" {
			if i == 0 || c.Contents[i-1].Role != "model" {
				r.sawReply()
			}
			continue
		}
		opensTurn := true
		for _, part := range content.Parts {
			said := text(part, "text")
			if response, ok := part["functionResponse"].(object); ok {
				r.sawToolOutput(string(marshal(response["response"])))
				opensTurn = false
			} else if said != "" && !hasAnyPrefix(strings.TrimSpace(said), "<session_context>", "<loaded_context>") {
				r.sawInput(said, opensTurn)
			}
		}
	}
}

// prompt assumes the worst, that a change of level loses the whole cache. Google does not say whether it does.
func (c *geminiCall) prompt() prompt {
	start := mark{}.under(c.name, c.level).then(c.SystemInstruction).then(c.Tools)
	return automaticPrompt(c.model, start, c.Contents, 5*time.Minute)
}
