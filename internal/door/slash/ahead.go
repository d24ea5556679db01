package slash

import (
	"context"
	"fmt"

	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/view/report"
)

// ahead is what a conversation's main loop will do, in the running turn and with the next prompt.
type ahead struct {
	*Runner
	turn      Turn
	now, next router.Outlook
}

func (r *Runner) lookAhead(ctx context.Context, req Request) (a ahead, err error) {
	a = ahead{Runner: r, turn: req.Turn}
	a.next, err = r.Router.Outlook(ctx, step.Step{Conversation: req.Conversation, Kind: step.Prompt})
	if err == nil && req.Turn != Idle {
		a.now, err = r.Router.Outlook(ctx, step.Step{Conversation: req.Conversation, Kind: step.Continuation})
	}
	return a, err
}

// mode says which mode holds, and tells the kinds of off apart.
func (a ahead) mode() string {
	o := a.next
	switch {
	case o.Controls.Mode == policy.Off:
		return fmt.Sprintf("The router is off for this conversation, so no route or floor acts. `%s on` resumes.", a.Prefix)
	case o.Mode == policy.Off && a.Router.Settings().Policy.Disabled:
		return fmt.Sprintf("The router is off in the config (enabled = false, from %s), so no route or floor acts. `%s on` turns it on for this conversation.",
			a.Config().Origin(config.Enabled.Key), a.Prefix)
	case o.Mode == policy.Off:
		return fmt.Sprintf("The mode is off, so no route or floor acts. `%s on` turns the router on for this conversation.", a.Prefix)
	case o.Mode == policy.Shadow:
		return fmt.Sprintf("Shadow mode: picks are only logged, and your own commands act. `%s enforce` sends the picks too.", a.Prefix)
	default:
		return fmt.Sprintf("Enforce mode: %s.", report.ModeMeaning(o.Mode))
	}
}

// forecast says what will run.
func (a ahead) forecast() string {
	if !a.next.Known {
		return a.beforeFirstRequest()
	}
	var now, override string
	switch {
	case a.turn == Running:
		now, override = sentence("This turn's next request", a.now, "with your next message"), overridden(a.now, a.Prefix)
	case a.turn != Idle && a.now.Plan.Waits:
		now = sentence("A turn that is still running", a.now, "with your next message")
	}
	if a.turn == Running && a.now.Plan.Delivery == shift.Paid && a.now.Plan.Level == a.next.Plan.Level {
		// The running turn will have paid for the change.
		a.next.Plan.Delivery = shift.None
	}
	if override == "" {
		override = overridden(a.next, a.Prefix)
	}
	return lines(now, a.nextPrompt(), override)
}

func (a ahead) nextPrompt() string {
	const subject = "Your next prompt"
	o := a.next
	if o.Choice.Source != policy.SourceAuto || o.Choice.Level == level.Unset {
		return sentence(subject, o, "")
	}
	return lines(fmt.Sprintf("%s gets the router's pick, %s%s.", subject, o.Band, onModel(o)), modelHeld(o))
}

// beforeFirstRequest has only the controls to go by: the client has not yet shown its model or its level.
func (a ahead) beforeFirstRequest() string {
	o := a.next
	sticky, model := o.Controls.Sticky, ""
	switch {
	case o.Mode == policy.Off:
		return ""
	case sticky.Model != "" && a.Router.Settings().ModelSwitch:
		model = fmt.Sprintf("It goes to %s if the context fits.", sticky.Model)
	case sticky.Model != "":
		model = fmt.Sprintf("The model stays as it is: moving to %s needs model_switch = true.", sticky.Model)
	}
	switch named := max(sticky.Level, o.Controls.Floor.Level); {
	case named != level.Unset:
		return lines(fmt.Sprintf("Your next prompt runs at %s, or the nearest level that its model takes.", named), model)
	case o.Mode == policy.Shadow:
		return lines("Your next prompt runs at the client's level.", model)
	default:
		return lines("Your next prompt gets the router's pick, unless you set a level in the client.", model)
	}
}

// sentence says what one request will do. When names the moment at which a change that needs new input will act.
func sentence(subject string, o router.Outlook, when string) string {
	choice, plan := o.Choice, o.Plan
	var text string
	switch {
	case choice.Level == level.Unset:
		text = fmt.Sprintf("%s goes to %s with no effort setting.", subject, o.Model)
	case plan.Waits:
		text = fmt.Sprintf("%s stays at %s%s: %s. The change to %s (%s) takes effect %s.", subject, plan.Level, onModel(o), plan.Reason, choice.Level, choice.Reason, when)
	case plan.Level != choice.Level:
		text = fmt.Sprintf("%s runs at %s%s, not %s (%s): %s.", subject, plan.Level, onModel(o), choice.Level, choice.Reason, plan.Reason)
	case plan.Delivery == shift.Paid:
		text = fmt.Sprintf("%s runs at %s%s (%s); %s.", subject, plan.Level, onModel(o), choice.Reason, plan.Reason)
	default:
		text = fmt.Sprintf("%s runs at %s%s (%s).", subject, plan.Level, onModel(o), choice.Reason)
	}
	return lines(text, modelHeld(o))
}

func onModel(o router.Outlook) string {
	if o.Choice.Model != o.Model {
		return ""
	}
	return " on " + o.Model
}

func modelHeld(o router.Outlook) string {
	if o.ModelReason == "" {
		return ""
	}
	return fmt.Sprintf("The model stays %s: %s.", o.Model, o.ModelReason)
}

// overridden names what beats a route or a floor, and how the user can drop it.
func overridden(o router.Outlook, prefix string) string {
	if o.Mode == policy.Off {
		return ""
	}
	sticky, asked := o.Controls.Sticky, o.Controls.Sticky.Level.Or(o.Route.Level)
	var parts []string
	if sticky.Level != level.Unset && o.Route.Level != level.Unset && o.Route.Level != sticky.Level {
		parts = append(parts, fmt.Sprintf("The sticky %s (%s) overrides %s until `%[1]s clear`.", prefix, sticky, o.Route.By))
	}
	switch floor := floorInForce(o); {
	case o.Choice.Source == policy.SourceFloor && asked != level.Unset && asked < floor.Level():
		parts = append(parts, fmt.Sprintf("The floor of %s, from %s, lifts %s. It ends with its turn, or with `%s clear`.", floor.Level(), floorSource(floor), asked, prefix))
	case o.Choice.Source == policy.SourceHand && o.Route.Level != level.Unset:
		parts = append(parts, fmt.Sprintf("A level set by hand overrides %s until the client is back at %s.", o.Route.By, o.Choice.Usual))
	case o.Choice.Source == policy.SourceSticky && o.Choice.Level != level.Unset && o.Choice.Level != sticky.Level:
		parts = append(parts, fmt.Sprintf("%s does not take %s.", o.Model, sticky.Level))
	}
	return lines(parts...)
}

// floorInForce leaves out a cue in shadow mode, where it does not act.
func floorInForce(o router.Outlook) policy.Floor {
	switch {
	case !o.Known:
		return policy.Floor{Typed: o.Controls.Floor.Level}
	case o.Mode == policy.Shadow:
		return policy.Floor{Typed: o.Floor.Typed}
	default:
		return o.Floor
	}
}

func floorSource(floor policy.Floor) string {
	if floor.Cue.Level > floor.Typed {
		return fmt.Sprintf("%q", floor.Cue.By)
	}
	return "/effort-" + floor.Typed.String()
}
