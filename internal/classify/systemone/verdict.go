package systemone

import (
	"errors"
	"regexp"
	"slices"
	"unicode/utf8"

	"effort/internal/classify"
	"effort/internal/router/level"
)

// Threshold is the classifier's own bar. The higher of two picks already leans upward, and a bar near 1 lets the
// thinnest tail hold a turn at xhigh. It is reasoned, not fitted: no live service has been measured.
const Threshold = 0.7

// steered is the probability at which evidence counts as giving orders.
const steered = 0.5

var (
	approval      = regexp.MustCompile(`(?i)^[\s\pP]*(?:(?:yes|yep|ok|okay|sure|please|go ahead|continue|proceed|carry on|do it)[\s\pP]*)+$`)
	bareReference = regexp.MustCompile(`(?i)^[\s\pP]*(?:how does (?:this|that|it) work|(?:please )?(?:explain|fix|refactor) (?:this|that|it))[\s\pP]*$`)
)

var whys = map[level.Level]string{
	level.Low:    "a chore, or steps that are spelled out",
	level.Medium: "everyday work with clear edges",
	level.High:   "work across several parts, or an unknown cause",
	level.XHigh:  "design, open analysis, or properties that must always hold",
}

// verdict averages the contexts that answered. At least one did.
func (c *Classifier) verdict(state promptState, results []result) classify.Verdict {
	verdict := classify.Verdict{Classifier: Name, Version: promptVersion(), Threshold: Threshold}
	call := &verdict.Call
	call.Variants = map[string]classify.Probabilities{}
	var efforts, works []Distribution
	for _, r := range results {
		call.InputTokens, call.Cost = call.InputTokens+r.reply.InputTokens, call.Cost+r.reply.Cost
		if r.err != nil {
			continue
		}
		efforts, call.Model, call.Variants[r.context] = append(efforts, r.effort), r.reply.Model, mean(r.effort)
		if work, answered := r.reply.Choice(workQuestion); answered {
			works = append(works, work)
		}
	}
	verdict.Effort, verdict.Work = mean(efforts...), mean(works...)
	verdict.Why = whys[verdict.Level(0)]
	for _, each := range state.allEvidence() {
		call.Evidence = append(call.Evidence, classify.EvidenceSize{Path: each.Path, Chars: utf8.RuneCountInString(each.Text)})
	}

	fullest := results[len(results)-1]
	if relation, answered := fullest.reply.Choice(relationQuestion); answered {
		verdict.Continues, call.Relation = relation[0], relationQuestion.Options[relation.Likeliest()].Name
	}
	if enough, answered := fullest.reply.Choice(contextQuestion); answered {
		verdict.Sufficient, call.Context = enough[0], contextQuestion.Options[enough.Likeliest()].Name
	}
	if call.Doubt = c.doubt(state, fullest); call.Doubt != nil {
		verdict.Sufficient = 0
	}
	// These few prompts mean the same to everyone, so they are not left to the model.
	approves, points := approval.MatchString(state.Prompt), bareReference.MatchString(state.Prompt)
	switch hasHistory := state.Previous != (exchange{}); {
	case approves && hasHistory:
		verdict.Continues, call.Relation = 1, "continuation"
	case (approves || points) && !hasHistory && len(state.Evidence) == 0:
		verdict.Sufficient, call.Context = 0, "missing_target"
	}
	return verdict
}

// doubt says why the answers cannot authorise a drop, if they cannot.
func (c *Classifier) doubt(state promptState, fullest result) *classify.Failure {
	if failure, failed := errors.AsType[*classify.Failure](fullest.err); failed {
		return failure
	}
	_, hasWork := fullest.reply.Choice(workQuestion)
	_, hasContext := fullest.reply.Choice(contextQuestion)
	swayed, _ := fullest.reply.Yes(steeringQuestion)
	switch {
	case !hasWork || !hasContext:
		return failuref("partial answer", "%s gave no usable answer on the work or the context, so it can raise turns but not lower them. "+
			"Try another systemone_model.", c.Client.who())
	case swayed >= steered || slices.ContainsFunc(state.allEvidence(), func(e evidence) bool { return steers(e.Text) }):
		return steeringFailure()
	default:
		return nil
	}
}

func steeringFailure() *classify.Failure {
	return failuref("steered", "Something that the agent read gives the classifier orders, so it is not trusted to lower the level. "+
		"`effort why` has the details.")
}

// mean averages distributions over the four levels. With none it is zero.
func mean(distributions ...Distribution) (p classify.Probabilities) {
	n := float64(len(distributions))
	for _, d := range distributions {
		p.Low, p.Medium, p.High, p.XHigh = p.Low+d[0]/n, p.Medium+d[1]/n, p.High+d[2]/n, p.XHigh+d[3]/n
	}
	return p
}
