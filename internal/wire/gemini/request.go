// Package gemini is the dialect of Google's generateContent.
package gemini

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/wire"
)

// Dialect implements wire.Dialect.
type Dialect struct{ Clients habit.Set }

const (
	generateMethod = ":generateContent"
	streamMethod   = ":streamGenerateContent"
	countMethod    = ":countTokens"
)

// Provider implements wire.Dialect.
func (Dialect) Provider() *wire.Provider { return Provider }

// Matches implements wire.Dialect.
func (Dialect) Matches(path string) bool {
	_, method := splitPath(path)
	return slices.Contains([]string{generateMethod, streamMethod, countMethod}, method)
}

// splitPath cuts ".../models/NAME:method" into its model, which Code Assist's paths lack, and its method.
func splitPath(path string) (model, method string) {
	colon := strings.LastIndexByte(path, ':')
	if colon < 0 {
		return "", ""
	}
	if strings.HasPrefix(path, codeAssistRoot) {
		return "", path[colon:]
	}
	return path[strings.LastIndexByte(path[:colon], '/')+1 : colon], path[colon:]
}

// request is a scanned body. Only the parts at its end are ever decoded.
type request struct {
	clients       habit.Set
	header        http.Header
	model, method string
	// body is the object that holds the contents: the whole document, or what its envelope wraps.
	body, system, config, tools, session, continuation wire.Value
	// thinkingLevel and thinkingBudget may both be absent.
	thinkingLevel, thinkingBudget wire.Value

	parts []part
	// whole is the hash of all the contents.
	whole   wire.Hash
	history wire.History
}

// maxParts keeps a body of tiny parts from taking many times its size in memory.
const maxParts = 200_000

// Read implements wire.Dialect.
func (d Dialect) Read(r *http.Request, s *wire.Scanner) (wire.Request, error) {
	req := &request{clients: d.Clients, header: r.Header}
	req.model, req.method = splitPath(r.URL.Path)
	req.scan(s, true)
	if err := s.Close(); err != nil {
		return nil, err
	}
	if req.model == "" || len(req.parts) == 0 || len(req.parts) > maxParts {
		return nil, wire.ErrNotUnderstood
	}
	thinking := member(req.config, "thinkingConfig", "thinking_config")
	req.thinkingLevel = member(thinking, "thinkingLevel", "thinking_level")
	req.thinkingBudget = member(thinking, "thinkingBudget", "thinking_budget")
	req.chain()
	return req, nil
}

// scan reads a request, or the envelope that Code Assist and countTokens put around one.
func (r *request) scan(s *wire.Scanner, outermost bool) {
	holdsContents := false
	object := s.Object(func(key []byte) {
		switch string(key) {
		case "request", "generateContentRequest", "generate_content_request":
			if outermost {
				r.scan(s, false)
			}
		case "model":
			r.model = cmp.Or(r.model, strings.TrimPrefix(s.Value().Text(), "models/"))
		case "contents":
			holdsContents = true
			oneOrMany(s, func() { r.scanContent(s) })
		case "systemInstruction", "system_instruction":
			r.system = s.Value()
		case "generationConfig", "generation_config":
			r.config = s.Value()
		case "tools":
			r.tools = s.Value()
		case "sessionId", "session_id":
			r.session = s.Value()
		case "continuationToken", "continuation_token":
			r.continuation = s.Value()
		}
	})
	if holdsContents {
		r.body = object
	}
}

// oneOrMany reads a list. Google's APIs also take a lone element without the brackets.
func oneOrMany(s *wire.Scanner, element func()) {
	if s.Peek() == '[' {
		s.Array(element)
	} else {
		element()
	}
}

// member returns a field by either of its two spellings.
func member(object wire.Value, camel, snake string) wire.Value {
	if v := object.Get(camel); v.Present() {
		return v
	}
	return object.Get(snake)
}

// Model implements wire.Request.
func (r *request) Model() string { return r.model }

// History implements wire.Request.
func (r *request) History() wire.History { return r.history }

func (r *request) counts() bool { return r.method == countMethod }
