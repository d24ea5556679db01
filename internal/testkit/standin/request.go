package standin

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Dialect names the API that serves a model.
type Dialect string

// The dialects.
const (
	Messages  Dialect = "messages"
	Responses Dialect = "responses"
	Gemini    Dialect = "gemini" // generateContent: on Google's own API, on Vertex AI and inside Code Assist's envelope
)

// Kind says what a request was for.
type Kind string

// The kinds of request.
const (
	Main       Kind = "main"
	Subagent   Kind = "subagent"
	Compaction Kind = "compaction"
	Side       Kind = "side"    // a title, a suggestion or a side question
	WarmUp     Kind = "warm-up" // a prompt that is read and not answered
	Count      Kind = "count"   // token counting
	Other      Kind = "other"   // no model call: account checks, WebSocket upgrades, unknown paths
)

// CacheResult compares what a request read from the cache with what its parent left there.
type CacheResult string

// The cache results.
const (
	Hit  CacheResult = "hit"  // it read all that its parent cached
	Miss CacheResult = "miss" // that was still alive, and it read less
	Cold CacheResult = "cold" // nothing to lose: no parent, expiry, compaction, another model, or too short to cache
)

// Usage is a reply's token counts in one form for all dialects. The first three add up to the prompt's size.
type Usage struct {
	Input      int // neither read from the cache nor billed as written to it
	CacheWrite int
	CacheRead  int
	Output     int
	Reasoning  int // part of Output
}

// Prompt is the size of the whole prompt.
func (u Usage) Prompt() int { return u.Input + u.CacheWrite + u.CacheRead }

// A Request is what reached the stand-in and what came of it. It does not change once recorded.
type Request struct {
	Number int    // in order of arrival, from 1
	ID     string // part of every id and signature in the reply; later ones sort higher
	Time   time.Time
	Kind   Kind

	Method  string
	Path    string
	Query   string
	Header  http.Header
	Raw     []byte // as sent
	Body    []byte // after Content-Encoding
	Socket  bool   // it came as a WebSocket frame, and Header is the handshake's
	History []byte // Responses: every item that the model saw, also those behind previous_response_id

	Model        string
	Conversation string   // the client's id for this agent's thread, if it sends one
	Prompt       string   // the text that opened the turn, without the client's own additions
	Step         int      // model replies since that text
	Tools        []string // names of the tools on offer
	ToolOutput   string   // the tool results since the last model reply

	TopLevel  string   // the top-level effort; "" if absent
	InBand    []string // every level stated in the history, oldest first
	Effective string   // the level that governs this reply
	Dormant   string   // an in-band level that waits for the next user input

	Reply  Reply
	Status int
	Error  string // the message of an error reply
	Usage  Usage
	Cache  CacheResult
	Parent *Request // the request that produced the newest reply in this one's history

	inputs    []input // this turn's user texts, oldest first
	schema    object  // the JSON schema that the reply must fit
	quotaUsed float64
	cached    mark // the longest prefix that this request left in the cache
}

// Get reads the decoded body at a gjson path.
func (r *Request) Get(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// String is a one-line digest for failure messages.
func (r *Request) String() string {
	head := fmt.Sprintf("#%d %d %s %s", r.Number, r.Status, r.Method, r.Path)
	if r.Kind != Other {
		head += fmt.Sprintf(" %s %s %.40q step=%d top=%s in-band=%v effective=%s cache=%s read=%d/%d",
			r.Kind, r.Model, r.Prompt, r.Step, r.TopLevel, r.InBand, r.Effective, r.Cache, r.Usage.CacheRead, r.Usage.Prompt())
	}
	return strings.TrimSpace(head + " " + r.Error)
}

// Requests is a list of requests in the order of their answers.
type Requests []*Request

// Requests returns all that has been recorded so far.
func (s *Server) Requests() Requests {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) record(r *Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
}

// Where returns the requests that keep accepts.
func (rs Requests) Where(keep func(*Request) bool) Requests {
	return slices.DeleteFunc(slices.Clone(rs), func(r *Request) bool { return !keep(r) })
}

// Of returns the requests of the given kinds.
func (rs Requests) Of(kinds ...Kind) Requests {
	return rs.Where(func(r *Request) bool { return slices.Contains(kinds, r.Kind) })
}

// Misses returns the requests that lost a live cache.
func (rs Requests) Misses() Requests {
	return rs.Where(func(r *Request) bool { return r.Cache == Miss })
}

// Refused returns the model calls that broke a rule of the API. Scripted errors are not among them.
func (rs Requests) Refused() Requests {
	return rs.Where(func(r *Request) bool { return r.Kind != Other && r.Error != "" && r.Reply.Status == 0 })
}

// Levels returns each request's effective level.
func (rs Requests) Levels() []string {
	levels := make([]string, len(rs))
	for i, r := range rs {
		levels[i] = r.Effective
	}
	return levels
}

// String has one line for each request.
func (rs Requests) String() string {
	var b strings.Builder
	for _, r := range rs {
		fmt.Fprintln(&b, r)
	}
	return b.String()
}

// An input is user text in the current turn.
type input struct {
	text    string
	replies int // model replies since
}

// sawInput, sawReply and sawToolOutput are how a dialect reports the history, oldest first. Text that comes along
// with tool results does not open a turn.
func (r *Request) sawInput(text string, opensTurn bool) {
	if opensTurn {
		r.Prompt, r.Step, r.inputs = text, 0, nil
	}
	r.inputs = append(r.inputs, input{text: text})
}

func (r *Request) sawReply() {
	r.Step++
	r.ToolOutput = ""
	for i := range r.inputs {
		r.inputs[i].replies++
	}
}

func (r *Request) sawToolOutput(output any) {
	r.ToolOutput += flatten(output)
}

// flatten joins the text of content that is a string or a list of parts.
func flatten(content any) string {
	switch content := content.(type) {
	case string:
		return content
	case object:
		return text(content, "text") + text(content, "encrypted_content")
	case []any:
		parts := make([]string, len(content))
		for i, part := range content {
			parts[i] = flatten(part)
		}
		return strings.Join(parts, "\n")
	default:
		return ""
	}
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
