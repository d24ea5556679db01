// Package anthropic is the dialect of Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"effort/internal/client/habit"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
)

// Dialect implements wire.Dialect.
type Dialect struct{ Clients habit.Set }

const (
	createPath = "/v1/messages"
	countPath  = "/v1/messages/count_tokens"
)

// Provider implements wire.Dialect.
func (Dialect) Provider() *wire.Provider { return Provider }

// Matches implements wire.Dialect.
func (Dialect) Matches(path string) bool {
	_, onVertex := vertexCall(path)
	return onVertex != "" || strings.HasSuffix(path, createPath) || strings.HasSuffix(path, countPath)
}

// request is a scanned body. Only the messages at its end are ever decoded.
type request struct {
	header http.Header
	counts bool
	model  string
	body   wire.Value
	dialog dialog.Dialog
	// past is what the provider has kept of a thread.
	past wire.Past

	system, tools, thinking, outputConfig, maxTokens, metadata, thread, cacheControl wire.Value
}

// Read implements wire.Dialect.
func (d Dialect) Read(r *http.Request, s *wire.Scanner) (wire.Request, error) {
	req := &request{dialog: dialog.Dialog{Clients: d.Clients}, header: r.Header, counts: strings.HasSuffix(r.URL.Path, countPath)}
	var model wire.Value
	fields := map[string]*wire.Value{
		"model": &model, "system": &req.system, "tools": &req.tools, "thinking": &req.thinking, "output_config": &req.outputConfig,
		"max_tokens": &req.maxTokens, "metadata": &req.metadata, "thread": &req.thread, "cache_control": &req.cacheControl,
	}
	listed := false
	req.body = s.Object(func(key []byte) {
		if string(key) == "messages" {
			listed = req.dialog.Scan(s)
		} else if field := fields[string(key)]; field != nil {
			*field = s.Value()
		}
	})
	if err := s.Close(); err != nil {
		return nil, err
	}
	switch _, inPath := vertexCall(r.URL.Path); inPath {
	case vertexCounter:
		req.model, req.counts = model.Text(), true
	default:
		req.model = cmp.Or(inPath, model.Text())
	}
	if req.model == "" || !listed {
		return nil, wire.ErrNotUnderstood
	}
	return req, nil
}

// Model implements wire.Request.
func (r *request) Model() string { return r.model }

// History implements wire.Request.
func (r *request) History() wire.History { return r.dialog.History }

// Step implements wire.Request.
func (r *request) Step() step.Step {
	st := r.dialog.Step(dialog.Call{Request: r.forHabits(), Model: r.model, Level: r.clientLevel(), Prewarm: r.Prewarms(), Flags: true})
	if st.HasNewInput() && !st.Wire.NewInput {
		// An approved plan, say, arrives as a tool result. A marker behind it would sleep.
		st.Wire.InBand = new(false)
	}
	if r.continuesThread() {
		st.Wire.Fresh, st.Wire.Window = false, ""
	}
	return st
}

// Prewarms implements wire.Prewarmer.
func (r *request) Prewarms() bool { return string(r.maxTokens.Raw) == "0" }

// SystemPrompt implements wire.Prewarmer.
func (r *request) SystemPrompt() wire.Hash { return wire.Hash{}.ThenTexts(r.system) }

func (r *request) forHabits() habit.Request {
	return habit.Request{Header: r.header, Metadata: r.metadata, System: r.system, Tools: r.tools, Structured: r.outputConfig.Get("format").Present()}
}

// clientLevel returns the level that the client asks for. Its last marker counts before the top level, which
// some clients keep at a placeholder.
func (r *request) clientLevel() level.Level {
	for _, m := range slices.Backward(r.dialog.Messages) {
		if isMarker(m) {
			return level.FromWire(m.Effort.Text())
		}
	}
	return r.past.ClientLevel.Or(r.TopLevel())
}

func isMarker(m dialog.Message) bool { return m.Role == dialog.System && m.Effort.Present() }

// TopLevel implements wire.Request. It is the level of the top-level effort, or else of the thinking budget.
func (r *request) TopLevel() level.Level {
	if budget := r.budget(); budget.Present() {
		return wire.BudgetLevel(budget.Int())
	}
	return level.FromWire(r.outputConfig.Get("effort").Text())
}

// budget returns the thinking budget of a request that has no other way to state its level.
func (r *request) budget() wire.Value {
	budget := r.thinking.Get("budget_tokens")
	if r.thinking.Get("type").Text() != "enabled" || r.outputConfig.Get("effort").Present() || budget.Int() < leastBudget {
		return wire.Value{}
	}
	return budget
}

func (r *request) thinkingOff() bool {
	kind := r.thinking.Get("type").Text()
	return kind == "disabled" || kind == "between_tools"
}

// dropsStaleThinking reports whether the client has asked the provider to drop thinking that no longer fits.
func (r *request) dropsStaleThinking() bool {
	return r.thinking.Get("block_binding", "prefix_mismatch_behavior").Text() == "drop_block"
}

// cacheSeconds returns the lifetime of the last breakpoint, which is the one that covers the conversation.
func (r *request) cacheSeconds() int {
	breakpoint := r.cacheControl
	if !breakpoint.Present() {
		breakpoint = r.dialog.Breakpoint
	}
	switch ttl := breakpoint.Get("ttl").Text(); {
	case ttl == "1h":
		return 60 * 60
	case breakpoint.IsObject() && (ttl == "" || ttl == "5m"):
		return 5 * 60
	default:
		return 0
	}
}
