package policy

import (
	"time"

	"effort/internal/router/level"
)

// State is what the policy remembers of one loop. It holds no text.
type State struct {
	// Usual is the user's level for each model. It is fixed when first seen, because some clients
	// save a level that was set by hand.
	Usual   map[string]level.Level `json:"usual,omitempty"`
	Resting RestingLevel           `json:"own,omitzero"`
	Turn    Turn                   `json:"turn,omitzero"`
	// Subagent is zero for any other loop, and for a subagent that a table or a seat names.
	Subagent SubagentPick `json:"subagent,omitzero"`
	// Task is the classifier's own estimate for the task in hand, and the least that a continuation gets.
	Task level.Level `json:"task,omitzero"`
	// Inherited is the last level that the router chose, which an empty prompt takes.
	Inherited level.Level `json:"inherited,omitzero"`
	// NextMinimum is a minimum typed mid-turn, which holds for the next turn too.
	NextMinimum Minimum `json:"next_floor,omitzero"`
	// Corrected, MinimumSet, Cleared and Told are the times of the last Controls of each kind that were used.
	Corrected  time.Time `json:"corrected,omitzero"`
	MinimumSet time.Time `json:"floored,omitzero"`
	Cleared    time.Time `json:"cleared,omitzero"`
	Told       time.Time `json:"told,omitzero"`
	// Draw is the trial's draw for the whole conversation, where there is one.
	Draw    Draw    `json:"draw,omitzero"`
	Backoff Backoff `json:"backoff,omitzero"`
	// Window names the context window, and Windows counts the changes of it.
	Window  string `json:"window,omitempty"`
	Windows int    `json:"windows,omitempty"`
}

// Turn is a prompt or a notification, and every request that follows from it.
type Turn struct {
	// Number counts from 1. It is 0 when the router joined in the middle of a turn.
	Number       int  `json:"number"`
	Notification bool `json:"notification,omitempty"`
	// Requests counts the turn's steps, and FailedTools its failed calls, passed since or not.
	Requests    int `json:"requests,omitempty"`
	FailedTools int `json:"failed_tools,omitempty"`
	// Pick is the automatic level, before the band. Started is its level when the turn began.
	Pick    Pick        `json:"pick,omitzero"`
	Started level.Level `json:"started,omitzero"`
	// Least is the level that no later look at the turn may go below, and Task is State.Task as the turn began.
	Least   level.Level `json:"least,omitzero"`
	Task    level.Level `json:"task,omitzero"`
	Minimum Minimum     `json:"floor,omitzero"`
	Route   Route       `json:"route,omitzero"`
	Draw    Draw        `json:"draw,omitzero"`
	// Cued says that the turn has had a cue, even if its minimum was cleared since.
	Cued bool `json:"cued,omitempty"`
	// Parent is the number of the main loop's turn that started a subagent's, while a trial runs.
	Parent int `json:"parent,omitempty"`
	// Climb is the level of a follow-up to a failed check.
	Climb level.Level `json:"climb,omitzero"`
	// Checkpoint is the level of the last reading that met the bar.
	Checkpoint  level.Level `json:"checkpoint,omitzero"`
	Lease       Lease       `json:"lease,omitzero"`
	Retry       Retry       `json:"retry,omitzero"`
	Discoveries int         `json:"discoveries,omitempty"`
	// Acted says that a tool has done more than inspect.
	Acted bool `json:"acted,omitempty"`
	// Explains marks an explanation or a review, and Concurrent one that has read code with memory ordering.
	Explains   bool `json:"explains,omitempty"`
	Concurrent bool `json:"concurrent,omitempty"`
	// Corrected is the level that the user named for this turn with "wrong".
	Corrected level.Level `json:"corrected,omitzero"`
	// Remembered is the level that they once gave to this same request.
	Remembered level.Level `json:"lasting,omitzero"`
	// Message is the highest pick for a message typed mid-turn.
	Message level.Level `json:"message,omitzero"`
	// Failures has a fingerprint for each failed tool call that still counts.
	Failures []uint64 `json:"failures,omitempty"`
	// QuotaCap is the highest automatic level since a rate limit came near.
	QuotaCap level.Level `json:"quota_cap,omitzero"`
	// Sent is the level of the turn's latest request, and Owed a raise that it could not deliver.
	Sent level.Level `json:"sent,omitzero"`
	Owed level.Level `json:"owed,omitzero"`
	// RouteOwed says that the latest request could not deliver the turn's route.
	RouteOwed bool `json:"route_owed,omitempty"`
	// Lowered says that a request of this turn went out below the usual level.
	Lowered bool `json:"lowered,omitempty"`
}

// Pick is an automatic level and its explanation.
type Pick struct {
	Level  level.Level `json:"level"`
	Reason string      `json:"reason"`
	Note   Note        `json:"note,omitempty"`
	// Unheld is the classifier's estimate, when missing context kept the level above it.
	Unheld level.Level `json:"unheld,omitzero"`
}

// Delivered returns the state after a request of the turn went out at the level sent.
func (s State) Delivered(choice Choice, sent level.Level) State {
	s.Turn.Sent = sent
	s.Turn.Lowered = s.Turn.Lowered || sent < choice.Usual
	s.Turn.RouteOwed = choice.Source == SourceRoute && sent != choice.Level
	s.Turn.Owed = level.Unset
	if choice.Raises > 0 && sent < choice.Level {
		s.Turn.Owed = choice.Level
	}
	return s
}
