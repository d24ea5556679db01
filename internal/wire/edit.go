package wire

import (
	"net/http"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/shift"
)

// EditKind says what an edit changes. The values are stored.
type EditKind string

const (
	// InHistory states Level just before the reply that At names, or rewrites the client's own item there.
	InHistory EditKind = "in-history"
	// TopLevel holds the top-level field at Level. With no Level it gives the field back to the client.
	TopLevel EditKind = "top-level"
	// SystemText adds Text at the end of the system prompt. The proxy makes this edit, and a dialect applies it.
	SystemText EditKind = "system-text"
)

// An Edit is one change that the proxy made to a conversation, and makes again on each later request.
type Edit struct {
	Kind EditKind `json:"kind"`
	// Model is the model that the edit was made for.
	Model string      `json:"model"`
	Level level.Level `json:"level,omitzero"`
	// At is one of History.Replies, or History.Next on the request that makes the edit. A top level has none.
	At   Hash   `json:"at,omitzero"`
	Text string `json:"text,omitempty"`
}

// Releases reports whether the edit only gives the top-level field back to the client.
func (e Edit) Releases() bool { return e.Kind == TopLevel && e.Level == level.Unset }

// LevelEdits returns the edits that carry out a plan, which need not be a change of level.
func LevelEdits(plan shift.Plan, r Request) []Edit {
	switch model := r.Model(); {
	case !plan.Changes():
		return nil
	case plan.InHistory:
		return []Edit{{Kind: InHistory, Model: model, Level: plan.Level, At: r.History().Next}}
	case plan.Level == r.TopLevel():
		return []Edit{{Kind: TopLevel, Model: model}}
	default:
		return []Edit{{Kind: TopLevel, Model: model, Level: plan.Level}}
	}
}

// HeldLevel returns the level at which edits hold a model's top-level field, or Unset.
func HeldLevel(edits []Edit, model string) (held level.Level) {
	for _, edit := range edits {
		if edit.Kind == TopLevel && edit.Model == model {
			held = edit.Level
		}
	}
	return held
}

// PausePrefix starts the names of the notes that hold a Pause.
const PausePrefix = "pause/"

// A Pause stops one kind of edit on one model and account, after the provider refused it.
type Pause struct {
	Kind  EditKind  `json:"kind"`
	Model string    `json:"model"`
	Until time.Time `json:"until"`
}

// Options are what a dialect may need to know besides the request.
type Options struct {
	Model catalog.Model
	// InBand is the user's setting. Nil leaves it to the dialect.
	InBand *bool
}

// A Draft is a request with a list of edits applied.
type Draft struct {
	Splices []Splice
	// Header holds the headers whose values are replaced.
	Header http.Header
	// Level governs the reply, and InHistory says that an item of the history states it.
	Level     level.Level
	InHistory bool
	// Default stands in for the level of a client that left its own out only because it does not know the model.
	Default level.Level
	// Highest is the most that a thinking budget can be raised to, or Unset for no limit.
	Highest level.Level
	// RefusesInBand says that the request cannot take a new change inside its history.
	RefusesInBand bool
	// InBandUnset says that it could, if Options.InBand were true.
	InBandUnset bool
	// Counts says that the request only counts tokens. It keeps its edits, and nothing is decided or logged.
	Counts bool
	// Signed says that the provider may refuse the request if an earlier edit is missing from it.
	Signed bool
	// CacheSeconds is the cache lifetime that the request asks for, or zero when it is not known.
	CacheSeconds int
}
