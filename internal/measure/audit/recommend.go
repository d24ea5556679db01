package audit

import (
	"fmt"

	"effort/internal/measure/advice"
	"effort/internal/router/level"
)

// Recommendation is the answer in one line, for scripts that read it in place of the actions.
type Recommendation struct {
	// Action is the name of the estimate that matches the first action, else that action's id, "keep" or "gather".
	Action  string `json:"action"`
	Reason  string `json:"reason"`
	Command string `json:"command"`
}

// recommend is given the client that cost most, and its usual level.
func recommend(a Audit, client string, usual level.Level, startAtLevel string) Recommendation {
	switch {
	case len(a.Actions) > 0:
		first := a.Actions[0]
		name := string(first.ID)
		switch first.ID {
		case advice.Level:
			name = "fixed " + first.Level.String()
		case advice.Routing:
			name = "goal " + string(first.Goal)
		}
		return Recommendation{name, fmt.Sprintf("%s, to save an estimated %.0f-%.0f%%.", first.Title, first.Percent.Low, first.Percent.High), first.Command}
	case a.MonthlyUSD == 0:
		return Recommendation{"gather", "No model that you run has a price, so no saving can be estimated.", "effort models update"}
	case len(a.Taken) > 0:
		return Recommendation{"keep", "Nothing more is worth changing.", "effort report"}
	case a.Picks.Turns < advice.EnoughTurns:
		reason := fmt.Sprintf("Nothing worth changing so far. To say whether routing would pay takes %d typed turns, and these logs have %d. "+
			"Work as usual, and audit again.", advice.EnoughTurns, a.Picks.Turns)
		return Recommendation{"gather", reason, "effort run --mode shadow " + client}
	}
	keep := Recommendation{"keep", "Nothing is worth changing: routing, a longer cache and compacting sooner would each save little or nothing.", ""}
	if usual > level.Low {
		keep.Reason += " A lower usual level would cost less, but solve fewer hard tasks."
	}
	if keep.Command = startAtLevel + usual.String(); startAtLevel == "" {
		keep.Command = fmt.Sprintf("effort run --mode enforce --floor %s --ceiling %s %s", usual, usual, client)
	}
	return keep
}
