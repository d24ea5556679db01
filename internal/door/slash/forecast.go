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
	"effort/internal/view/explain"
	"effort/internal/view/report"
)

// forecast is what a conversation's main loop will do, in the running turn and with the next prompt.
type forecast struct {
	*Runner
	turn      Turn
	now, next router.Outlook
}

func (r *Runner) forecast(ctx context.Context, req Request) (f forecast, err error) {
	f = forecast{Runner: r, turn: req.Turn}
	f.next, err = r.Router.Outlook(ctx, step.Step{Conversation: req.Conversation, Kind: step.Prompt})
	if err == nil && req.Turn != Idle {
		f.now, err = r.Router.Outlook(ctx, step.Step{Conversation: req.Conversation, Kind: step.Continuation})
	}
	return f, err
}

// mode says which mode holds, and tells the kinds of off apart.
func (f forecast) mode() string {
	o := f.next
	switch {
	case o.Controls.Mode == policy.Off:
		return fmt.Sprintf("The router is off for this conversation, so no level is changed. `%s on` resumes.", f.Prefix)
	case o.Mode == policy.Off && f.Router.Settings().Policy.Disabled:
		return fmt.Sprintf("The router is off in the config (enabled = false, from %s), so no level is changed. `%s on` turns it on for this conversation.",
			f.Config().Origin(config.Enabled.Key), f.Prefix)
	case o.Mode == policy.Off:
		return fmt.Sprintf("The mode is off, so no level is changed. `%s on` turns the router on for this conversation.", f.Prefix)
	case o.Mode == policy.Shadow:
		return fmt.Sprintf("Shadow mode: picks are only logged, and your own commands act. `%s enforce` sends the picks too.", f.Prefix)
	default:
		return fmt.Sprintf("Enforce mode: %s.", report.ModeMeaning(o.Mode))
	}
}

// describe says what will run.
func (f forecast) describe() string {
	if !f.next.Known {
		return f.beforeFirstRequest()
	}
	var now, perhaps, override string
	switch {
	case f.turn == Running:
		now, override = sentence("This turn's next request", f.now, "with your next message"), overridden(f.now, f.Prefix)
	case f.turn != Idle && f.now.Plan.Waits:
		perhaps = fmt.Sprintf("If a turn is running, it stays at %s until your next message.", f.now.Plan.Level)
	}
	if f.turn == Running && f.now.Plan.Delivery == shift.Paid && f.now.Plan.Level == f.next.Plan.Level {
		// The running turn will have paid for the change.
		f.next.Plan.Delivery = shift.None
	}
	if override == "" {
		override = overridden(f.next, f.Prefix)
	}
	return lines(now, f.nextPrompt(), perhaps, override)
}

func (f forecast) nextPrompt() string {
	const subject = "Your next prompt"
	o := f.next
	if o.Choice.Source != policy.SourceAuto || o.Choice.Level == level.Unset {
		return sentence(subject, o, "")
	}
	return lines(fmt.Sprintf("%s gets the router's pick (%s)%s.", subject, o.Band, onModel(o)), modelHeld(o))
}

// beforeFirstRequest has only the controls to go by: the client has not yet shown its model or its level.
func (f forecast) beforeFirstRequest() string {
	o := f.next
	sticky, model := o.Controls.Sticky, ""
	switch {
	case o.Mode == policy.Off:
		return ""
	case sticky.Model != "" && f.Router.Settings().ModelSwitch:
		model = fmt.Sprintf("It goes to %s if the context fits.", sticky.Model)
	case sticky.Model != "":
		model = fmt.Sprintf("The model stays as it is: moving to %s needs model_switch = true.", sticky.Model)
	}
	switch named := max(sticky.Level, o.Controls.Minimum.Level); {
	case named != level.Unset:
		return lines(fmt.Sprintf("Your next prompt runs at %s, or the nearest level that its model takes.", named), model)
	case o.Mode == policy.Shadow:
		return lines("Your next prompt runs at the client's level.", model)
	case !o.Controls.Client.At.IsZero():
		return lines("A level that you set in the client holds until you set it back to your usual one. Then the router picks.", model)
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
		text = fmt.Sprintf("%s stays at %s%s: on this model, the change to %s (%s) takes effect %s.", subject, plan.Level, onModel(o), choice.Level, choice.Reason, when)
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

// overridden names what beats a route or a minimum, and how the user can drop it.
func overridden(o router.Outlook, prefix string) string {
	if o.Mode == policy.Off {
		return ""
	}
	sticky, asked := o.Controls.Sticky, o.Controls.Sticky.Level.Or(o.Route.Level)
	var parts []string
	if sticky.Level != level.Unset && o.Route.Level != level.Unset && o.Route.Level != sticky.Level {
		parts = append(parts, fmt.Sprintf("Your %s (%s) overrides %s until `%[1]s clear`.", prefix, sticky, o.Route.By))
	}
	switch minimum := minimumInForce(o); {
	case o.Choice.Source == policy.SourceMinimum && asked != level.Unset && asked < minimum.Level():
		parts = append(parts, fmt.Sprintf("The minimum of %s, from %s, lifts %s. It ends with its turn, or with `%s clear`.", minimum.Level(), minimumSource(minimum), asked, prefix))
	case o.Choice.Source == policy.SourceHand && o.Route.Level != level.Unset:
		parts = append(parts, fmt.Sprintf("A level set by hand overrides %s until the client is back at %s.", o.Route.By, o.Choice.Usual))
	case o.Choice.Source == policy.SourceHand:
		parts = append(parts, fmt.Sprintf("To give the choice back to the router, %s.", explain.EndOfHandSetting(o.Choice.Usual, o.Choice.Level)))
	case o.Choice.Source == policy.SourceSticky && o.Choice.Level != level.Unset && o.Choice.Level != sticky.Level:
		parts = append(parts, fmt.Sprintf("%s does not take %s.", o.Model, sticky.Level))
	}
	return lines(parts...)
}

// minimumInForce leaves out a cue in shadow mode, where it does not act.
func minimumInForce(o router.Outlook) policy.Minimum {
	switch {
	case !o.Known:
		return policy.Minimum{Typed: o.Controls.Minimum.Level}
	case o.Mode == policy.Shadow:
		return policy.Minimum{Typed: o.Minimum.Typed}
	default:
		return o.Minimum
	}
}

func minimumSource(minimum policy.Minimum) string {
	if minimum.Cue.Level > minimum.Typed {
		return fmt.Sprintf("%q", minimum.Cue.By)
	}
	return "/effort-" + minimum.Typed.String()
}
