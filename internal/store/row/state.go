package row

import (
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// Key names one loop of a conversation. Agent is empty for the main loop.
type Key struct {
	Conversation, Agent string
}

// State is what the router remembers of one loop. It is stored as JSON.
type State struct {
	Policy policy.State `json:"policy,omitzero"`
	Ledger shift.Ledger `json:"ledger,omitzero"`
	// InBand is whether the client was last seen to send its effort inside the history, on Ledger.Model.
	InBand *bool   `json:"in_band,omitempty"`
	Last   Attempt `json:"last,omitzero"`
	// Settings let another process look ahead as the one that serves the loop would.
	Settings Settings `json:"terms,omitzero"`
	// Recent is the usage of the last few replies, oldest first. Only checkpoints keep it.
	Recent []step.Usage `json:"recent,omitempty"`
	// Judged is the record whose answer from a service the turn's pick rests on. An older answer is too late.
	Judged string `json:"judged,omitempty"`
	// Notice is something that the user has yet to be told.
	Notice string `json:"notice,omitempty"`
	// Unsaved marks a state that was begun while the stored one could not be read, and must not replace it.
	Unsaved bool `json:"-"`
}

// Attempt is a loop's latest request, kept to recognise its retry and its outcome.
type Attempt struct {
	Step   string     `json:"step,omitempty"`
	Record string     `json:"record"`
	Shape  step.Step  `json:"shape,omitzero"`
	Plan   shift.Plan `json:"plan,omitzero"`
	// Before is the ledger to go back to if the provider refuses the request.
	Before shift.Ledger `json:"before,omitzero"`
}

// Settings are those under which a request was decided, as far as an outlook depends on them.
type Settings struct {
	Mode        policy.Mode `json:"mode"`
	Disabled    bool        `json:"disabled,omitempty"`
	Goal        policy.Goal `json:"goal"`
	Floor       level.Level `json:"floor,omitzero"`
	Ceiling     level.Level `json:"ceiling,omitzero"`
	ModelSwitch bool        `json:"model_switch,omitempty"`
	// ShiftBudget is the largest number in place of infinity, which JSON lacks.
	ShiftBudget float64 `json:"shift_budget"`
}
