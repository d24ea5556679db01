// Package wire reads model requests and replies in place, and changes a request by splicing bytes into it.
// Each API is a Dialect in a sub-package, and package dialects lists them.
package wire

import (
	"net/http"
	"slices"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// A Dialect is one provider's API for model calls.
type Dialect interface {
	// Provider returns who serves the API.
	Provider() *Provider
	// Matches reports whether a URL path is one of the API's model calls.
	Matches(path string) bool
	// Read scans a decoded body, and keeps it without changing it. After any error but ErrTooDeep the
	// request goes upstream as it came.
	Read(r *http.Request, body *Scanner) (Request, error)
	// Watch returns the reader for one reply, having noted what its headers say.
	Watch(header http.Header, reply *Reply) func(event Value)
}

// A Request is a model call that a Dialect has understood.
type Request interface {
	// Step describes the request as the client sent it. Conversation is empty if the client names none.
	// The proxy fills in Account, Bypass, and the parts of Wire that depend on edits.
	Step() step.Step
	Model() string
	History() History
	// Apply works out how the request looks with edits, oldest first. It leaves out those that this
	// model or endpoint would refuse. With no edits there are no splices.
	Apply(edits []Edit, options Options) Draft
	// TopLevel returns the level in the client's own top-level field.
	TopLevel() level.Level
}

// A Reply is what has been seen of a response so far.
type Reply struct {
	// Marks holds every mark by which a client could echo the reply. A dialect adds an item's marks no
	// later than the event that completes the item.
	Marks []Hash
	// ID, Echoes and Items are for Chained requests: the response's id, what each of its items adds to the
	// history's hash, and as many of the items as are worth keeping.
	ID     string
	Echoes []Hash
	Items  [][]byte

	// SpawnTool is set by the caller, to have the arguments of each finished call to that tool added to Spawns.
	SpawnTool string
	Spawns    []Value

	Usage      step.Usage
	Nested     []NestedCall
	RateLimits []step.RateLimit
	// Done says that the event just read is the last one that the client waits for.
	Done bool
}

// Note adds the marks that the reply does not have yet.
func (r *Reply) Note(marks ...Hash) {
	for _, mark := range marks {
		if !slices.Contains(r.Marks, mark) {
			r.Marks = append(r.Marks, mark)
		}
	}
}

// A NestedCall is a model call that the provider made inside a reply, such as a compaction, and bills on top of it.
type NestedCall struct {
	// Model is empty for the request's own.
	Model string
	Usage step.Usage
}

// A Provider is the owner of an upstream, which also serves paths that are no model calls.
type Provider struct {
	// Name is the provider's name in the upstream setting.
	Name string
	// Claims recognises the provider's other requests. Nil takes those that no other provider claims.
	Claims func(r *http.Request) bool
	// Locate returns where a request would have gone without the proxy.
	Locate func(r *http.Request) Location
	// Roots lists the paths that users add to an origin out of habit, such as "/v1".
	Roots []string
	// Login returns what tells the request's account from others. It may be a credential.
	Login func(r *http.Request) string
	// Error returns an error body in the shape that the provider's clients expect.
	Error func(status int, message string) any
}

// A Location is a URL in three parts. A client's base URL stands for Origin and Root together.
type Location struct {
	Origin, Root, Path string
}
