package slash

import (
	"context"
	"errors"
	"fmt"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// Call is something that the model did to its own loop's route. It never reaches the sticky route or the minimum.
type Call struct {
	Conversation string `json:"-"`
	// Agent is empty for the main loop.
	Agent string `json:"agent"`
	// Skill is one that was loaded, or, with Effort, the bridge's skill that was called.
	Skill string `json:"skill"`
	// These are the route tool's arguments.
	Phase  string `json:"phase"`
	Effort string `json:"effort"`
	Clear  bool   `json:"clear"`
}

// Route sets or clears a loop's route for its turn, and tells the model what will really run.
func (r *Runner) Route(ctx context.Context, call Call) Reply {
	route, err := call.route(r.Router.SettingsFor(call.Conversation, "").Policy.Tables)
	if err != nil {
		return failure(err)
	}
	o, err := r.Router.SetRoute(ctx, step.Step{Conversation: call.Conversation, Agent: call.Agent, Kind: step.Continuation}, route)
	if err != nil {
		return failure(err)
	}
	done := "Cleared this turn's route."
	if route != (policy.Route{}) {
		done = fmt.Sprintf("Asked for %s, for this turn.", route)
	}
	if o.Mode != policy.Enforce {
		done += fmt.Sprintf(" It does not act, because the router's mode is %s.", o.Mode)
	}
	if call.Agent != "" {
		// The sticky route is the main loop's alone.
		o.Controls.Sticky = policy.Route{}
		if route.Model != "" && route.Model != o.Model {
			done += " The model stays as it is: a subagent's is fixed when it starts."
		}
	}
	if !o.Known {
		return Reply{Text: clean(done)}
	}
	when := "with the next new input: a message from the user or a skill's text"
	if call.Agent == "" && o.Choice.Source == policy.SourceRoute {
		when += ", or the next prompt if that continues this task"
	}
	text := lines(done, sentence("The next request", o, when))
	if override := overridden(o, r.Prefix); override != "" {
		text = lines(text, override, "Only the user can change that.")
	}
	return Reply{Text: clean(text)}
}

func (c Call) route(tables policy.Tables) (route policy.Route, err error) {
	by := "the route tool"
	if c.Skill != "" {
		by = "the skill " + c.Skill
	}
	switch named := c.Phase != "" || c.Effort != ""; {
	case c.Skill != "" && !named:
		return tables.ForSkill(c.Skill), nil
	case c.Clear == named:
		return route, errors.New("give a named route as the phase, or an effort, or else clear: true\n" + phaseList(tables))
	}
	if c.Phase != "" {
		if route, err = phase(tables, c.Phase, by); err != nil {
			return route, err
		}
	}
	if c.Effort != "" {
		route.By = by
		route.Level, err = level.Parse(c.Effort)
	}
	return route, err
}

// SpawnModel returns the model for a new subagent of a type, or nothing for the client's choice.
func (r *Runner) SpawnModel(ctx context.Context, conversation, agentType string) (string, error) {
	o, err := r.Router.Outlook(ctx, step.Step{Conversation: conversation, Kind: step.Continuation})
	if err != nil || o.Mode != policy.Enforce {
		return "", err
	}
	return r.Router.Settings().Policy.SpawnModel(agentType), nil
}
