package router

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

const (
	// UnroutedPrefix starts the names of the notes that hold an Unrouted, one for each conversation and cause.
	UnroutedPrefix = "unrouted/"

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
	// Only is the one level that a pick can have, where a route could still move the conversation.
	Only level.Level `json:"only,omitzero"`
}

// Notice is what the user is told.
func (u Unrouted) Notice() string {
	if u.Only != level.Unset {
		return fmt.Sprintf("every pick in this conversation will be %s, because %s: %s. Routes still apply.", u.Only, u.Cause, u.Fix)
	}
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
	u := r.whyUnrouted(ctx, req)
	if u.Conversation, u.Client = st.Conversation, st.Client; u.Cause != "" && r.NoteUnrouted(ctx, u) {
		r.notify(req, u.Notice())
	}
}

const chooseAnotherModel = "choose another model from `effort models`"

// whyUnrouted has no cause where a pick could move the level, and where the user has chosen the level.
func (r *Router) whyUnrouted(ctx context.Context, req *request) Unrouted {
	st, model, rec := req.facts.Step, req.model, req.record
	listed := model.Known && model.Source != catalog.Assumed
	noLevels := hasNoLevels(model) && !r.canMove(ctx, req)
	addLevels := fmt.Sprintf("give its levels under [models.%q] in the config", model.ID)
	switch {
	case listed && len(model.Levels) == 0 && st.ClientLevel == level.Unset, noLevels && model.Source == catalog.BuiltIn:
		return Unrouted{Cause: model.ID + " takes no effort level", Fix: chooseAnotherModel}
	case st.ClientLevel == level.Unset:
		return r.whyNoLevel(st.Client, model.ID)
	case st.ClientLevel < level.Low:
		return Unrouted{Cause: fmt.Sprintf("the client has turned thinking down to %s", st.ClientLevel), Fix: "choose low or above in the client"}
	case noLevels && listed:
		return Unrouted{Cause: "the catalog lists no levels for " + model.ID, Fix: addLevels + ", or " + chooseAnotherModel}
	case noLevels:
		return Unrouted{Cause: fmt.Sprintf("the levels of %s are not known", model.ID), Fix: "run `effort models update`, or " + addLevels}
	case st.Wire.Fixed && rec.Turn == 1:
		return Unrouted{
			Cause: "its requests are of a kind that cannot be changed, such as those whose history the provider keeps",
			Fix:   "have the client send the history, or previous_response_id",
		}
	case rec.Source == policy.SourceAuto && rec.Seat == "" && !r.canMove(ctx, req):
		return r.whyOneLevel(ctx, req)
	}
	return Unrouted{}
}

func (r *Router) whyNoLevel(client, model string) Unrouted {
	var title, fix string
	if r.LevelAdvice != nil {
		title, fix = r.LevelAdvice(client)
	}
	return Unrouted{
		Cause: fmt.Sprintf("%s sends %s no effort level", cmp.Or(title, "the client"), model),
		Fix:   cmp.Or(fix, "choose a level in the client, since effort never adds one"),
	}
}

// whyOneLevel says what rules out the model's next level down and its next level up, and which settings would allow each.
func (r *Router) whyOneLevel(ctx context.Context, req *request) Unrouted {
	usual, model, band, settings := req.record.Usual, req.model.ID, req.state.Policy.Band(req.facts), req.settings.Policy
	rulesOut := func(key string, set, l level.Level) string {
		if set == level.Unset {
			return fmt.Sprintf("goal = %s rules out %s", settings.Goal, l)
		}
		return fmt.Sprintf("%s = %s rules out %s", key, set, l)
	}
	var causes, fixes []string
	if down := usual.Down(req.levels); level.Low <= down && down < usual {
		cause, needs := fmt.Sprintf("a drop to %s on %s could not be undone without losing the cache", down, model), []string{}
		if down < band.Floor {
			cause, needs = rulesOut("floor", settings.Floor, down), append(needs, "floor = "+down.String())
		}
		if !r.couldSend(ctx, req, down) {
			needs = append(needs, "shift_budget = inf")
		}
		causes, fixes = append(causes, cause), append(fixes, fmt.Sprintf("%s to allow %s", strings.Join(needs, " and "), down))
	}
	if up := usual.Up(req.levels); usual < up && up <= level.XHigh && req.snap(up) == up {
		causes, fixes = append(causes, rulesOut("ceiling", settings.Ceiling, up)), append(fixes, fmt.Sprintf("ceiling = %s to allow %[1]s", up))
	}
	if len(causes) == 0 {
		return Unrouted{Only: usual, Cause: model + " has no other level from low to xhigh", Fix: chooseAnotherModel}
	}
	return Unrouted{Only: usual, Cause: strings.Join(causes, ", and "), Fix: "set " + strings.Join(fixes, ", or ")}
}

// canMove reports whether any automatic pick could take the conversation off the usual level.
func (r *Router) canMove(ctx context.Context, req *request) bool {
	band := req.state.Policy.Band(req.facts)
	for l := band.Floor; l <= band.Ceiling; l++ {
		if r.couldSend(ctx, req, req.snap(l)) {
			return true
		}
	}
	return false
}

// couldSend reports whether a pick of a level would be a change from the usual one, on a cold cache.
func (r *Router) couldSend(ctx context.Context, req *request, l level.Level) bool {
	change := r.change(ctx, req, policy.Choice{Level: l, Usual: req.record.Usual})
	change.InForce, change.Cache, change.InBandInHistory = req.record.Usual, shift.Cache{}, false
	if before := req.state.Last.Shape.Wire.InBand; change.InBand == "" && (before == nil || *before) {
		// One request that cannot take an in-band change says little of the next.
		change.InBand = req.model.InBand
	}
	return shift.Decide(change).Changes()
}

// notify passes a notice to the door with the loop's next decision.
func (r *Router) notify(req *request, notice string) {
	req.state.Notice = strings.TrimSpace(req.state.Notice + " " + notice)
	if r.Notify != nil {
		r.Notify(req.record.Conversation, notice)
	}
}
