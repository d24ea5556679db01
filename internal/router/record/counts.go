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
	shadow, held := r.Mode == policy.Shadow, r.Delivery == shift.Held
	routed := r.Source != policy.SourceClient && r.Source != policy.SourceHand
	// A client that caps its own level, or has none but the model's default, has not been moved by us.
	moved := r.Changed || r.ClientLevel != level.Unset && r.Note != policy.NoteByClient &&
		(held || routed && (r.Wanted > r.ClientLevel && r.Sent > r.ClientLevel || r.Wanted < r.ClientLevel && r.Sent < r.ClientLevel))
	leftWithNone := r.Sent == level.Unset && r.ClientModel == ""
	return Counts{
		Raised:       moved && r.Sent > r.ClientLevel,
		Lowered:      moved && r.Sent < r.ClientLevel && !leftWithNone,
		Held:         held || r.Note == policy.NoteQuota,
		WantedHigher: shadow && routed && r.Wanted > r.Sent,
		WantedLower:  shadow && routed && r.Wanted < r.Sent,
	}
}
