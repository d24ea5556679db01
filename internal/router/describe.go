package router

import (
	"cmp"
	"strings"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// describe fills the record in from the state and what was resolved.
func (req *request) describe(resolved resolution) {
	rec, st, turn, plan := &req.record, req.facts.Step, req.state.Policy.Turn, resolved.plan
	rec.Mode, rec.Goal, rec.Turn = req.facts.Mode(), req.settings.Policy.Goal, turn.Number
	if req.state.Unsaved {
		// Its count of turns began anew, and would add to the sums of earlier ones.
		rec.Turn = 0
	}
	rec.AssumedFrom = req.model.AssumedFrom
	rec.Sent, rec.Delivery, rec.Changed, rec.ShiftPrice = plan.Level, plan.Delivery, plan.Changes(), plan.Price
	if seat, seated := req.settings.Policy.SeatOf(st); seated {
		rec.Seat = seat.Name
	}
	req.describePick(rec, resolved)
	if st.Loop == step.Side {
		rec.Wanted = plan.Level
		return
	}
	rec.Trial, rec.Minimum, rec.Failures = turn.Draw, turn.Minimum.Level(), len(turn.Failures)
	rec.ParentTurn = turn.Parent
	req.describeTrouble()
	if st.HasNewInput() && rec.Mode != policy.Off && (st.Loop == step.Main || rec.Seat != "" || req.facts.PicksForSubagent()) {
		rec.Excerpt = req.excerpt(cmp.Or(st.Text, strings.Join(st.Messages, "\n")))
	}
}

// describePick fills in the part of a record that a classifier's late answer can still change.
func (req *request) describePick(rec *record.Record, resolved resolution) {
	st, answers, enforced := req.facts.Step, req.facts.Answers, resolved.enforced
	rec.Usual, rec.Wanted, rec.Source, rec.Phase, rec.Raises = enforced.Usual, enforced.Level, enforced.Source, enforced.Phase, enforced.Raises
	rec.ArmsAlike = req.armsAlike(enforced)
	rec.Note, rec.Reason = req.note(resolved), enforced.Reason
	for _, more := range []string{resolved.plan.Reason, resolved.modelReason} {
		if more != "" {
			rec.Reason += "; " + more
		}
	}
	if !req.facts.Routable() && !req.facts.PicksForSubagent() {
		return
	}
	rec.Verdict = cmp.Or(rec.Verdict, answers.Prompt)
	rec.Judging.OtherCost = 0
	for _, verdict := range answers.Queued {
		rec.Judging.OtherCost += verdict.Call.Cost
	}
	for i := range answers.Messages {
		if verdict := &answers.Messages[i]; verdict.Classifier != "" && rec.Verdict == nil {
			rec.Verdict = verdict
		} else if verdict != rec.Verdict {
			rec.Judging.OtherCost += verdict.Call.Cost
		}
	}
	rec.Judging.ContextHeld = enforced.Note == policy.NoteNeedsContext
	rec.Judging.TaskLevel, rec.Judging.MemoryDoubt = req.state.Policy.Turn.Task, req.facts.MemoryDoubt
	rec.Judging.Queued, rec.Judging.Messages = req.judged(st.Queued, answers.Queued), req.judged(st.Messages, answers.Messages)
}

func (req *request) judged(texts []string, verdicts []classify.Verdict) (judged []record.Judged) {
	for i, verdict := range verdicts {
		judged = append(judged, record.Judged{Excerpt: req.excerpt(texts[i]), Level: verdict.Level(req.settings.Policy.Threshold)})
	}
	return judged
}

func (req *request) excerpt(prompt string) record.Excerpt {
	if req.settings.Excerpt == nil {
		return nil
	}
	return req.settings.Excerpt(prompt)
}

// note returns the short reason to show beside the level that goes out.
func (req *request) note(r resolution) policy.Note {
	acting, enforced, plan := r.acting, r.enforced, r.plan
	switch {
	case plan.Waits && acting.Level > plan.Level:
		return policy.NoteNextInput
	case plan.Waits:
		return policy.NoteActiveWork
	case plan.Level != acting.Level && plan.Delivery != shift.None:
		return req.whyHeld(acting, plan)
	case acting.Note != "" || acting.Level == level.Unset:
		return acting.Note
	case enforced.Level != acting.Level:
		return policy.RouterNote(enforced.Level.String())
	case enforced.Note.IsRouters():
		// In shadow mode nothing was raised or held, so only what the router says of itself is true.
		return enforced.Note
	default:
		return ""
	}
}

// whyHeld names what kept a choice from going out as it was made.
func (req *request) whyHeld(acting policy.Choice, plan shift.Plan) policy.Note {
	switch {
	case req.facts.Step.Wire.Fixed:
		return policy.NoteFixed
	case !req.model.Known && !acting.ByUser && acting.Level > acting.Usual:
		return policy.NoteUnlisted
	case plan.Lasting:
		return policy.NoteLasting
	default:
		return policy.NoteCache
	}
}
