package router

import (
	"context"
	"fmt"
	"strings"
	"time"

	"effort/internal/level"
	"effort/internal/policy"
	"effort/internal/record"
	"effort/internal/step"
)

const (
	// UnroutedPrefix starts the names of the notes that hold an Unrouted, one for each conversation and cause.
	UnroutedPrefix = "unrouted/"

	// CodexLevelFix is the fix where Codex sends no level, and the catalog has no default to stand in.
	CodexLevelFix = `set model_reasoning_effort, such as "medium", in Codex's config.toml`

	unroutedLasts = 30 * 24 * time.Hour
)

// Unrouted is a conversation in enforce mode whose level the router cannot move.
type Unrouted struct {
	// Conversation is empty for a client that was turned away before it had one.
	Conversation string    `json:"conversation,omitempty"`
	Client       string    `json:"client"`
	Time         time.Time `json:"time"`
	// Cause and Fix are phrases with no capital and no full stop.
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

// Notice is what the user is told.
func (u Unrouted) Notice() string {
	return fmt.Sprintf("this conversation is not routed, because %s: %s", u.Cause, u.Fix)
}

// NoteUnrouted counts a conversation for status and doctor, and reports whether the user has yet to be told.
func (r *Router) NoteUnrouted(ctx context.Context, u Unrouted) (first bool) {
	u.Time = r.now()
	name := UnroutedPrefix + u.Conversation + "/" + u.Cause
	if u.Conversation == "" {
		name = UnroutedPrefix + record.NewID(u.Time)
	}
	noted, err := r.Store.Note(ctx, name, u.Time, new(Unrouted))
	if err != nil {
		r.fault("read note", err)
	}
	if !noted {
		r.Store.SaveNote(ctx, name, u, u.Time.Add(unroutedLasts))
	}
	return !noted
}

// tellIfUnrouted looks at the start of each main turn, since the user can change the model or the level at any.
func (r *Router) tellIfUnrouted(ctx context.Context, req *request) {
	st := req.facts.Step
	if st.Loop != step.Main || st.Kind != step.Prompt || req.facts.Mode() != policy.Enforce {
		return
	}
	u := Unrouted{Conversation: st.Conversation, Client: st.Client}
	if u.Cause, u.Fix = req.whyUnrouted(r.canMove(ctx, req)); u.Cause != "" && r.NoteUnrouted(ctx, u) {
		r.notify(req, u.Notice())
	}
}

// whyUnrouted is empty where a pick could move the level, and where the user has chosen the level.
func (req *request) whyUnrouted(canMove bool) (cause, fix string) {
	st, model, rec, settings := req.facts.Step, req.model, req.record, req.settings.Policy
	band := settings.Band(rec.Usual)
	switch {
	case model.Known && len(model.Levels) == 0 && st.ClientLevel == level.Unset:
		return fmt.Sprintf("%s takes no effort level", model.ID), "choose a model that does; `effort models` lists them"
	case st.ClientLevel == level.Unset && st.Client == "codex":
		return fmt.Sprintf("Codex sends %s no effort level", model.ID), CodexLevelFix
	case st.ClientLevel == level.Unset:
		return fmt.Sprintf("the client sends %s no effort level", model.ID), "choose a level in the client, since effort never adds one"
	case st.ClientLevel < level.Low:
		return fmt.Sprintf("the client has turned thinking down to %s", st.ClientLevel), "choose low or above in the client"
	case hasNoLevels(model) && !canMove:
		return fmt.Sprintf("the levels of %s are not known", model.ID),
			fmt.Sprintf("run `effort models update`, or add [models.%q] with its levels to the config", model.ID)
	case st.Wire.Fixed && rec.Turn == 1:
		return "its requests are of a kind that cannot be changed, such as those whose history the provider keeps",
			"have the client send the history, or previous_response_id"
	case rec.Source == policy.SourceAuto && rec.Seat == "" && band == policy.Band{Floor: rec.Usual, Ceiling: rec.Usual}:
		return fmt.Sprintf("goal = %s leaves no level but your usual %s", settings.Goal, rec.Usual),
			"choose another goal, or another floor or ceiling"
	case rec.Source == policy.SourceAuto && rec.Seat == "" && !canMove:
		return fmt.Sprintf("%s has no level but your usual %s that the goal and the cache allow", model.ID, rec.Usual),
			"choose another goal, or set shift_budget = inf to allow deeper drops"
	}
	return "", ""
}

// notify passes a notice to the door with the loop's next decision.
func (r *Router) notify(req *request, notice string) {
	req.state.Notice = strings.TrimSpace(req.state.Notice + " " + notice)
	if r.Notify != nil {
		r.Notify(notice)
	}
}
