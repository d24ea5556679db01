package embedded

import (
	"slices"

	"effort/internal/classify/embedded/feature"
)

// The training turns carry no labels for context or continuation, so rules answer both, at fixed confidences.
const (
	yes    = 0.95
	likely = 0.85
	unsure = 0.5
	no     = 0.1
)

// vague holds the words that ask for something without saying what it is about.
const vague = feature.Filler | feature.Pointer | feature.Generic | feature.Question | feature.Assent |
	feature.Resume | feature.Choice | feature.Negation | feature.Doubt | feature.Small | feature.Also |
	feature.Breadth | feature.Wish | feature.Condition | feature.Thanks

// sufficient is low when the prompt points at something that nothing before it names.
func sufficient(t *feature.Turn) float64 {
	switch {
	case len(t.Prompt) == 0:
		return no
	case t.Stance != feature.Defers && !points(t.Prompt), isChore(t.Prompt):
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
	return !namesSomething(prompt[:at])
}

// isChore reports whether the prompt's only object can be the working tree.
func isChore(prompt feature.Text) bool {
	const chore = feature.Git | feature.Run
	const harmless = chore | feature.Thanks | feature.Status | feature.Tests | feature.Edit | feature.SmallEdit
	all := prompt.Concepts()
	return all.Has(chore) && !all.Has(feature.Work&^harmless)
}

// namesSomething reports whether a text has a word that a later "it" could stand for.
// A text's first word of work is taken to be its verb, which names nothing.
func namesSomething(text feature.Text) bool {
	verbs := 0
	for _, word := range text {
		switch {
		case word.Concepts.Has(vague):
		case !word.Concepts.Has(feature.Work):
			return true
		default:
			verbs++
		}
	}
	return verbs > 1
}

// continues is high when the prompt approves, resumes or reports back on the last task.
func continues(t *feature.Turn) float64 {
	opening := t.Prompt[:min(len(t.Prompt), 8)].Concepts()
	switch {
	case t.Stance == feature.Defers, len(t.Prompt) == 0:
		return yes
	case opening.Has(feature.Persists):
		return likely
	case isChore(t.Prompt), opening.Has(feature.Thanks):
		// "OK, commit it" follows a task but is none of its work, and must not inherit its level.
		return no
	case t.Stance == feature.Extends && t.Prompt[0].Concepts.Has(feature.Resume):
		return likely
	case t.Stance == feature.Extends && (points(t.Prompt) || t.Echoes()):
		return likely
	case points(t.Prompt) && opening.Has(feature.Failure):
		return likely
	case t.Stance == feature.Extends, points(t.Prompt):
		return unsure
	}
	return no
}
