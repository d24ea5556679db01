// Package responses is the dialect of OpenAI's Responses API.
package responses

import (
	"net/http"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/wire"
	"effort/internal/wire/openai"
)

// Dialect implements wire.Dialect.
type Dialect struct{ Clients habit.Set }

const (
	createPath  = "/responses"
	compactPath = "/responses/compact"
	countPath   = "/responses/input_tokens"
)

// Provider implements wire.Dialect.
func (Dialect) Provider() *wire.Provider { return openai.Provider }

// Matches implements wire.Dialect.
func (Dialect) Matches(path string) bool {
	return strings.HasSuffix(path, createPath) || strings.HasSuffix(path, compactPath) || strings.HasSuffix(path, countPath)
}

// request is a scanned body. Only the items at its end are ever decoded.
type request struct {
	clients habit.Set
	path    string
	header  http.Header
	model   string
	root    wire.Value
	// fields holds the top-level members other than input.
	fields map[string]wire.Value
	// effort is the top-level level, which may be absent.
	effort wire.Value
	items  []item
	// own is the index of the first item that the body holds. Those before it were queued by steering.
	own int
	// input is an array, one string, or absent.
	input wire.Value
	// opening is the index of the first item after the system prompt, and systemEnd that after its last message.
	opening, systemEnd int

	past   wire.Past
	recent recent

	history wire.History
	// whole is the hash of all the items.
	whole wire.Hash
}

// Read implements wire.Dialect.
func (d Dialect) Read(r *http.Request, s *wire.Scanner) (wire.Request, error) {
	req := &request{clients: d.Clients, path: r.URL.Path, header: r.Header, fields: map[string]wire.Value{}}
	req.root = s.Object(func(key []byte) {
		switch string(key) {
		case "input":
			req.items, req.input = scanInput(s)
		case "reasoning":
			req.fields["reasoning"] = s.Object(func(key []byte) {
				if string(key) == "effort" {
					req.effort = s.Value()
				}
			})
		case "model", "truncation", "context_management", "multi_agent", "previous_response_id", "conversation",
			"generate", "store", "instructions", "client_metadata", "prompt_cache_options", "prompt_cache_retention":
			req.fields[string(key)] = s.Value()
		}
	})
	if err := s.Close(); err != nil {
		return nil, err
	}
	if req.model = req.fields["model"].Text(); req.model == "" || len(req.items) > maxItems {
		return nil, wire.ErrNotUnderstood
	}
	req.chain()
	return req, nil
}

// maxItems keeps a body of tiny items from taking many times its size in memory. No context window holds more.
const maxItems = 200_000

func scanInput(s *wire.Scanner) (items []item, input wire.Value) {
	if s.Peek() == '"' {
		input = s.Value()
		return []item{itemOfText(input)}, input
	}
	input, items = wire.List(s, maxItems, scanItem, newItem)
	return items, input
}

// chain finds the replies and hashes what comes before each.
func (r *request) chain() {
	r.whole, r.history = r.past.Hash, wire.History{Unshown: r.past.Replies, Marks: r.marks}
	r.opening, r.systemEnd = 0, 0
	inSystemPrompt := !r.past.Opened
	for i, it := range r.items {
		if inSystemPrompt = inSystemPrompt && (it.kind == instruction || it.kind == update); inSystemPrompt {
			if r.opening = i + 1; it.kind == instruction {
				r.systemEnd = i + 1
			}
		}
		if inSystemPrompt || it.kind == update {
			continue
		}
		r.history.Add(i, it.kind.fromModel(), r.whole)
		if it.kind != reasoning {
			r.whole = r.whole.Then(it.hash)
		}
	}
	r.history.End(r.whole)
}

// Model implements wire.Request.
func (r *request) Model() string { return r.model }

// History implements wire.Request.
func (r *request) History() wire.History { return r.history }

func (r *request) marks(reply int) []wire.Hash {
	var marks []wire.Hash
	for _, it := range r.items[r.history.Spans[reply].First:r.history.Spans[reply].End] {
		_, echoed := marksOf(it.Value)
		marks = append(marks, echoed...)
	}
	return marks
}

// lastReply returns the items of the reply that the request answers.
func (r *request) lastReply() []item {
	if len(r.history.Spans) == 0 {
		return r.recent.reply
	}
	return r.items[r.history.Last().First:r.history.Tail()]
}

// replyTurn returns the client's id for the turn of that reply.
func (r *request) replyTurn() string {
	if len(r.history.Spans) == 0 {
		return r.recent.turn
	}
	return r.items[r.history.Tail()-1].turn()
}
