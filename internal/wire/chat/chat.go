// Package chat is the dialect of OpenAI's Chat Completions API, which many other providers serve too.
package chat

import (
	"net/http"
	"strconv"
	"strings"

	"effort/internal/level"
	"effort/internal/shift"
	"effort/internal/step"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
	"effort/internal/wire/openai"
)

func init() { wire.Register(Dialect{}) }

// Dialect implements wire.Dialect.
type Dialect struct{}

// Provider implements wire.Dialect.
func (Dialect) Provider() *wire.Provider { return openai.Provider }

// Matches implements wire.Dialect.
func (Dialect) Matches(path string) bool { return strings.HasSuffix(path, "/chat/completions") }

type request struct {
	header http.Header
	model  string
	effort wire.Value
	tools  wire.Value
	dialog dialog.Dialog
}

// Read implements wire.Dialect.
func (Dialect) Read(r *http.Request, s *wire.Scanner) (wire.Request, error) {
	req := &request{header: r.Header}
	listed := false
	s.Object(func(key []byte) {
		switch string(key) {
		case "messages":
			listed = req.dialog.Scan(s)
		case "model":
			req.model = s.Value().Text()
		case "reasoning_effort":
			req.effort = s.Value()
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

func (r *request) clientLevel() level.Level { return level.FromWire(r.effort.Text()) }

// Step implements wire.Request.
func (r *request) Step() step.Step {
	st := r.dialog.Step(dialog.Call{Header: r.header, Model: r.model, Level: r.clientLevel()})
	st.Wire.Fixed = r.needsNone()
	return st
}

// needsNone reports whether the level may be a condition of the call: some models take tools only at none.
func (r *request) needsNone() bool { return r.clientLevel() == level.None && r.tools.Present() }

// Propose implements wire.Request.
func (r *request) Propose(plan shift.Plan, _ []wire.Edit, _ wire.Options) []wire.Edit {
	return wire.LevelEdits(plan, r.model, r.dialog.History, r.clientLevel())
}

// Apply implements wire.Request. The API has no way to change the level inside the history.
func (r *request) Apply(edits []wire.Edit, _ wire.Options) wire.Draft {
	own := r.clientLevel()
	draft := wire.Draft{Level: own, RefusesInBand: true, Splices: r.addSystemText(wire.SystemTextOf(edits))}
	for _, edit := range edits {
		if edit.Kind == wire.TopLevel && edit.Model == r.model && own != level.Unset && !r.needsNone() {
			draft.Level = edit.Level.Or(own)
		}
	}
	if draft.Level != own {
		draft.Splices = append(draft.Splices, wire.Replace(r.effort, strconv.Quote(draft.Level.String())))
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
