package embedded

import (
	"effort/internal/classify/embedded/feature"
	"effort/internal/level"
)

// reasons words the concepts that are worth naming to a user.
var reasons = []struct {
	concept feature.Concepts
	words   string
}{
	{feature.Git, "a chore on the working tree"},
	{feature.Run, "a command to run"},
	{feature.SmallEdit, "a small dictated edit"},
	{feature.Status, "a quick look-up"},
	{feature.Thanks, "a passing remark"},
	{feature.Docs, "documentation"},
	{feature.Tests, "work on tests"},
	{feature.Edit, "a local edit"},
	{feature.Interface, "a change to the interface"},
	{feature.Explain, "a question about the code"},
	{feature.Fix, "a fix"},
	{feature.Build, "a feature to build"},
	{feature.Plan, "work on a plan"},
	{feature.Review, "a review"},
	{feature.Failure, "a failure to explain"},
	{feature.Investigate, "an investigation"},
	{feature.Refactor, "a refactoring"},
	{feature.Performance, "performance work"},
	{feature.Feedback, "feedback to address"},
	{feature.Opinion, "an open question"},
	{feature.Design, "design work"},
	{feature.Concurrency, "concurrency"},
	{feature.Security, "security"},
	{feature.Migration, "a migration"},
	{feature.Stubborn, "a stubborn bug"},
	{feature.Depth, "a deep audit"},
	{feature.Systems, "unforgiving systems work"},
	{feature.Breadth, "a wide change"},
	{feature.Trace, "an error report"},
}

// why names the concept whose features did most to favour the pick over the other levels.
// Where none did much, the wording and length as a whole decided, and it says so.
func (c *Classifier) why(t *feature.Turn, features []feature.Feature, pick level.Level) string {
	if len(t.Prompt) == 0 {
		return "an empty prompt"
	}
	support := map[feature.Concepts]float64{}
	for i, f := range features {
		if concept := feature.ConceptOf(f.Index); concept != 0 {
			// A feature's four weights sum to zero, so one of them is its pull towards that level.
			support[concept] += c.model.Score(features[i : i+1])[pick-level.Low]
		}
	}
	words, strongest := "its wording and length", 0.1
	for _, reason := range reasons {
		if support[reason.concept] > strongest {
			words, strongest = reason.words, support[reason.concept]
		}
	}
	switch {
	case t.Stance != feature.Defers:
		return words
	case len(t.Request) == 0:
		return "a go-ahead with nothing before it"
	case strongest == 0.1:
		return "a go-ahead"
	}
	return "a go-ahead for " + words
}
