// Package chat is the dialect of OpenAI's Chat Completions API, which many other providers serve too.
package chat

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"effort/internal/client/habit"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
	"effort/internal/wire/openai"
)

// Dialect implements wire.Dialect.
type Dialect struct{ Clients habit.Set }

// Provider implements wire.Dialect.
func (Dialect) Provider() *wire.Provider { return openai.Provider }

// Matches implements wire.Dialect.
func (Dialect) Matches(path string) bool { return strings.HasSuffix(path, "/chat/completions") }

type request struct {
	header http.Header
	model  string
	// nested, templated and plain are the three spellings of the level.
	nested, templated, plain wire.Value
	tools, cacheOptions      wire.Value
	dialog                   dialog.Dialog
}

// Read implements wire.Dialect.
func (d Dialect) Read(r *http.Request, s *wire.Scanner) (wire.Request, error) {
	req := &request{dialog: dialog.Dialog{Clients: d.Clients}, header: r.Header}
	listed := false
	s.Object(func(key []byte) {
		switch string(key) {
		case "messages":
			listed = req.dialog.Scan(s)
		case "model":
			req.model = s.Value().Text()
		case "reasoning_effort":
			req.plain = s.Value()
		case "reasoning":
			req.nested = s.Value().Get("effort")
		case "chat_template_kwargs":
			req.templated = s.Value().Get("reasoning_effort")
		case "prompt_cache_options":
			req.cacheOptions = s.Value()
		case "tools":
			req.tools = s.Value()
		}
	})
	if err := s.Close(); err != nil {
		return nil, err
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

// efforts returns the spellings that the client used. Where a host reads two, the earlier one here wins.
func (r *request) efforts() []wire.Value {
	return slices.DeleteFunc([]wire.Value{r.templated, r.nested, r.plain}, func(v wire.Value) bool { return !v.Present() })
}

// TopLevel implements wire.Request. It is unset if any spelling holds what we do not know, since a change
// would have to replace that too.
func (r *request) TopLevel() (own level.Level) {
	for _, effort := range r.efforts() {
		stated := level.FromWire(effort.Text())
		if stated == level.Unset {
			return level.Unset
		}
		own = own.Or(stated)
	}
	return own
}

// Prewarms implements wire.Prewarmer.
func (r *request) Prewarms() bool { return string(r.cacheOptions.Get("prewarm").Raw) == "true" }

// SystemPrompt implements wire.Prewarmer.
func (r *request) SystemPrompt() (hash wire.Hash) {
	for _, m := range r.dialog.Messages {
		if m.Role != dialog.System {
			break
		}
		hash = hash.ThenTexts(m.Content)
	}
	return hash
}

// Step implements wire.Request.
func (r *request) Step() step.Step {
	st := r.dialog.Step(dialog.Call{Request: habit.Request{Header: r.header}, Model: r.model, Level: r.TopLevel(), Prewarm: r.Prewarms()})
	st.Wire.Fixed = r.needsNone()
	return st
}

// needsNone reports whether the level may be a condition of the call: some models take tools only at none.
func (r *request) needsNone() bool { return r.TopLevel() == level.None && r.tools.Present() }

// Apply implements wire.Request. The API has no way to change the level inside the history.
func (r *request) Apply(edits []wire.Edit, _ wire.Options) wire.Draft {
	own := r.TopLevel()
	draft := wire.Draft{Level: own, RefusesInBand: true, Splices: r.addSystemText(wire.SystemTextOf(edits))}
	if lifetime, err := time.ParseDuration(r.cacheOptions.Get("ttl").Text()); err == nil {
		draft.CacheSeconds = int(max(0, lifetime).Seconds())
	}
	if own != level.Unset && !r.needsNone() {
		draft.Level = wire.HeldLevel(edits, r.model).Or(own)
	}
	if draft.Level != own {
		for _, effort := range r.efforts() {
			draft.Splices = append(draft.Splices, wire.Replace(effort, strconv.Quote(draft.Level.String())))
		}
	}
	return draft
}

// addSystemText ends the system messages that open the history with a text, or puts one there.
func (r *request) addSystemText(text string) []wire.Splice {
	if text == "" {
		return nil
	}
	var prompt wire.Value
	for _, m := range r.dialog.Messages {
		if m.Role != dialog.System {
			break
		}
		if prompt = m.Content; wire.HasVerbosityText(prompt) {
			return nil
		}
	}
	switch {
	case prompt.IsString():
		// Not every provider takes a list of parts here.
		return []wire.Splice{wire.AppendText(prompt, text)}
	case prompt.IsArray():
		return dialog.AddText(prompt, text)
	default:
		return []wire.Splice{wire.Insert(r.dialog.Messages[0].Start, `{"role":"system","content":`+wire.Quote(text)+`},`)}
	}
}
