package record

import (
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// Counts are the headings under which a request puts its turn. A turn counts under each that any of its requests earns.
type Counts struct {
	// Raised and Lowered say that the router sent it above or below the client's level, in any mode.
	Raised, Lowered bool
	// Held says that a change was wanted, and not made.
	Held bool
	// WantedHigher and WantedLower say, in shadow mode, that enforce mode would have wanted another level.
	WantedHigher, WantedLower bool
}

// Counts returns the record's headings. Only the main loop earns any.
func (r Record) Counts() Counts {
	if r.Loop != step.Main {
		return Counts{}
	}
	shadow, held, routed, moved := r.Mode == policy.Shadow, r.Delivery == shift.Held, r.routed(), r.moved()
	leftWithNone := r.Sent == level.Unset && r.ClientModel == ""
	return Counts{
		Raised:       moved && r.Sent > r.ClientLevel,
		Lowered:      moved && r.Sent < r.ClientLevel && !leftWithNone,
		Held:         held || r.Note == policy.NoteQuota,
		WantedHigher: shadow && routed && r.Wanted > r.Sent,
		WantedLower:  shadow && routed && r.Wanted < r.Sent,
	}
}

// MovedFrom returns the client's own level if the router sent another, and otherwise Unset.
func (r Record) MovedFrom() level.Level {
	if r.moved() && r.Sent != r.ClientLevel {
		return r.ClientLevel
	}
	return level.Unset
}

func (r Record) routed() bool {
	return r.Source != policy.SourceClient && r.Source != policy.SourceHand
}

// moved leaves out a client that caps its own level, or has none but the model's default.
func (r Record) moved() bool {
	asWanted := r.Wanted > r.ClientLevel && r.Sent > r.ClientLevel || r.Wanted < r.ClientLevel && r.Sent < r.ClientLevel
	return r.Changed || r.ClientLevel != level.Unset && r.Note != policy.NoteByClient && (r.Delivery == shift.Held || r.routed() && asWanted)
}
