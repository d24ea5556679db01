package embedded

import (
	"slices"

	"effort/internal/classify/embedded/feature"
	"effort/internal/router/level"
)

// Real turns carry no labels for context or continuation. So rules answer both where they know the words, at fixed
// confidences, and the encoder, which learnt them from written examples, answers for other wordings and languages.
const (
	yes    = 0.95
	likely = 0.85
	unsure = 0.5
	no     = 0.1
)

// vague holds the words that ask for something without saying what it is about.
const vague = feature.Filler | feature.Pointer | feature.Generic | feature.Question | feature.Assent |
	feature.Resume | feature.Choice | feature.Negation | feature.Doubt | feature.Small | feature.Also |
	feature.Breadth | feature.Wish | feature.Condition | feature.Thanks | feature.Offer

var atHand = []string{"directory", "folder", "branch", "repo", "repository", "project"}

var needAnObject = []string{"run", "rerun", "execute", "kill", "install", "uninstall", "open", "close", "list", "print", "show", "summarize", "summarise"}

// sufficient is low when the prompt points at something that nothing before it names.
func sufficient(t *reading) float64 {
	leans := t.Stance == feature.Defers || points(t.Prompt) || t.vague > 0.5 || t.approves > 0.5
	switch {
	case len(t.Prompt) == 0:
		return no
	case !leans, isChore(t.Prompt):
		return yes
	case namesSomething(t.PreviousAnswer), namesSomething(t.PreviousPrompt):
		return yes
	case t.Stance == feature.Defers && t.Request.Concepts().Has(feature.Work):
		return yes
	}
	return no
}

// points reports whether a prompt leans on "this" or "it" without supplying what is meant.
func points(prompt feature.Text) bool {
	const supplied = feature.Path | feature.Address | feature.Code | feature.Fence | feature.Trace
	const selfContained = 25
	at := slices.IndexFunc(prompt, func(w feature.Word) bool { return w.Concepts.Has(feature.Pointer) })
	if at < 0 || len(prompt) >= selfContained || prompt.Concepts().Has(supplied) {
		return false
	}
	// "This directory" and its like are always at hand.
	if at+1 < len(prompt) && slices.Contains(atHand, prompt[at+1].Text) {
		return false
	}
	return !namesSomething(prompt[:at])
}

// isChore reports whether the prompt's only object can be the working tree.
// What follows the pointer within its clause, such as a commit's message, does not matter.
func isChore(prompt feature.Text) bool {
	const harmless = feature.Git | feature.Run | feature.Thanks | feature.Status
	leads := prompt.Leads()
	// "Format this" can only mean the tree. "Run it" could mean anything.
	openEnded := slices.ContainsFunc(prompt, func(w feature.Word) bool { return slices.Contains(needAnObject, w.Text) })
	opens := prompt[:min(len(prompt), 4)].Concepts().Has(harmless)
	return opens && leads.Has(harmless) && !leads.Has(feature.Work&^harmless) && (!openEnded || leads.Has(feature.Git))
}

// namesSomething reports whether a text has a word that a later "it" could stand for.
// A text's first word of work is taken to be its verb, which names nothing.
func namesSomething(text feature.Text) bool {
	verbs := 0
	for _, word := range text {
		switch {
		case word.Concepts.Has(vague), word.Text == "can":
		case !word.Concepts.Has(feature.Work):
			return true
		default:
			verbs++
		}
	}
	return verbs > 1
}

// continues is high when the prompt approves, resumes or reports back on the last task.
func continues(t *reading, pick level.Level) float64 {
	opening := t.Prompt[:min(len(t.Prompt), 8)].Concepts()
	switch {
	case t.Approves() && t.HasOffer() && pick == level.Low:
		// "Yes" to "Shall I commit?" closes the task, and must not inherit its level.
		return no
	case t.Approves(), len(t.Prompt) == 0:
		return yes
	case opening.Has(feature.Persists) && (!t.Prompt[0].Concepts.Has(feature.Question) || opening.Has(feature.Failure)):
		return likely
	case isChore(t.Prompt), opening.Has(feature.Thanks):
		// "OK, commit it" follows a task but is none of its work, and must not inherit its level.
		return no
	case t.Stance == feature.Extends && (t.Prompt[0].Concepts.Has(feature.Resume) || opening.Has(feature.Condition)):
		return likely
	case t.Stance == feature.Extends && (points(t.Prompt) || t.Echoes()):
		return likely
	case points(t.Prompt) && opening.Has(feature.Failure):
		return likely
	case t.continues >= likely && pick > level.Low:
		return likely
	case t.Stance == feature.Extends, points(t.Prompt):
		return unsure
	}
	return no
}
