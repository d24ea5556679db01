package slash

import (
	"context"
	"fmt"
	"strings"

	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// View is what a host inside a client shows and offers in a conversation.
type View struct {
	// Status is one line with the last or the running turn's level, or the next one's where that is settled. It is empty when the user wants none.
	Status string `json:"status"`
	// RoutedAgents lists the types of subagent whose steps are worth waiting for.
	RoutedAgents []string `json:"routed_agents"`
	// PicksForSubagents says that the first step of any other is worth it too.
	PicksForSubagents bool `json:"picks_for_subagents"`
	ModelSwitch       bool `json:"model_switch"`
	// AsksModel says that the classifier has questions for the client to put to a model.
	AsksModel bool `json:"asks_model,omitempty"`
	// RouteTool and SkillBridge add text for the model, so they are offered in enforce mode only.
	RouteTool   *Tool `json:"route_tool,omitempty"`
	SkillBridge bool  `json:"skill_bridge"`
}

// Tool describes the route tool to the model.
type Tool struct {
	Description string         `json:"description"`
	Schema      map[string]any `json:"schema"`
}

// View changes nothing.
func (r *Runner) View(ctx context.Context, conversation string, turn Turn) (View, error) {
	f, err := r.forecast(ctx, Request{Conversation: conversation, Turn: turn})
	if err != nil {
		return View{}, err
	}
	cfg, settings, enforced := r.Config(), r.Router.SettingsFor(conversation, ""), f.next.Mode == policy.Enforce
	view := View{
		RoutedAgents:      settings.Policy.RoutedAgents(),
		PicksForSubagents: enforced && settings.Policy.Subagents.Picks(),
		ModelSwitch:       settings.ModelSwitch,
		AsksModel:         config.AsksClient(cfg),
		SkillBridge:       enforced && config.SkillBridge.Get(cfg),
	}
	if config.StatusLine.Get(cfg) {
		view.Status = clean(f.statusLine())
	}
	if enforced && config.RouteTool.Get(cfg) {
		view.RouteTool = routeTool(settings.Policy.Tables)
	}
	return view, nil
}

func routeTool(tables policy.Tables) *Tool {
	type object = map[string]any
	return &Tool{
		Description: "Set how hard you think for the rest of this turn. Give a named route as the phase, or an effort, when the work changes in kind, " +
			"or clear your route. It affects only your own loop, and the user's settings win. The reply says what will really run.\n" +
			phaseList(tables),
		Schema: object{"type": "object", "properties": object{
			"phase":  object{"type": "string", "enum": phaseNames(tables)},
			"effort": object{"type": "string", "enum": levelNames},
			"clear":  object{"type": "boolean"},
		}},
	}
}

// current returns the outlook of the request that comes first.
func (f forecast) current() router.Outlook {
	if f.turn == Running {
		return f.now
	}
	return f.next
}

var sourceNames = map[policy.Source]string{
	policy.SourceSticky:     string(policy.NoteSticky),
	policy.SourceCorrection: "your correction",
	policy.SourceHand:       string(policy.NoteByHand),
	policy.SourceLadder:     "after a failed check",
}

func (f forecast) statusLine() string {
	o := f.current()
	switch {
	case o.Controls.Mode == policy.Off:
		return "off for this conversation"
	case o.Mode == policy.Off:
		return "off in the settings"
	}
	parts := []string{f.levelAndSource(o)}
	if o.Known && o.Choice.Model == o.Model {
		parts = append(parts, o.Model)
	}
	if o.Mode == policy.Shadow {
		parts = append(parts, "shadow mode")
	}
	return strings.Join(parts, " · ")
}

// levelAndSource gives the level that last went out, unless the user has settled the next turn's.
// Why the router picked it stands beside the spinner and in the turn's closing line.
func (f forecast) levelAndSource(o router.Outlook) string {
	source := sourceNames[o.Choice.Source]
	switch o.Choice.Source {
	case policy.SourceRoute:
		source = o.Route.By
	case policy.SourceMinimum:
		source = minimumSource(minimumInForce(o))
	default:
	}
	sticky, minimum := o.Controls.Sticky.Level, o.Controls.Minimum.Level
	switch {
	case !o.Known && minimum > sticky:
		return fmt.Sprintf("next turn at %s (%s)", minimum, minimumSource(minimumInForce(o)))
	case !o.Known && sticky != level.Unset:
		return fmt.Sprintf("next turn at %s (%s)", sticky, policy.NoteSticky)
	case o.Known && o.Choice.Level == level.Unset:
		return "this model gets no level"
	case f.turn == Running && o.Known && source != "" && o.Sent.Or(o.Choice.Level) != o.Choice.Level:
		return fmt.Sprintf("this turn at %s, %s wanted (%s)", o.Sent, o.Choice.Level, source)
	case f.turn == Running && o.Known && source != "":
		return fmt.Sprintf("this turn at %s (%s)", o.Choice.Level, source)
	case f.turn == Running && o.Known:
		return fmt.Sprintf("this turn at %s", o.Sent.Or(o.Choice.Level))
	case source != "":
		return fmt.Sprintf("next turn at %s (%s)", o.Plan.Level, source)
	case o.Sent != level.Unset:
		return fmt.Sprintf("last turn at %s", o.Sent)
	case o.Mode == policy.Shadow:
		return "your own level"
	default:
		return "picks a level for each turn"
	}
}
