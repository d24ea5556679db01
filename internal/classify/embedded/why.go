package embedded

import (
	"slices"

	"effort/internal/classify/embedded/feature"
	"effort/internal/classify/embedded/model"
	"effort/internal/router/level"
)

// worthNaming is the least pull, in logits, that is given as a reason.
const worthNaming = 0.15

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
	support := make([]float64, len(reasons))
	for i, f := range features {
		if !f.About.Has(feature.Work | feature.Breadth | feature.Trace) {
			continue
		}
		share := pull(c.model.Score(features[i:i+1]), pick)
		for r, reason := range reasons {
			if f.About.Has(reason.concept) {
				support[r] += share
			}
		}
	}
	words, strongest := "its wording and length", slices.Max(support)
	if strongest >= worthNaming {
		words = reasons[slices.Index(support, strongest)].words
	}
	switch {
	case !t.Approves():
		return words
	case len(t.Request) == 0:
		return "a go-ahead with nothing before it"
	case strongest < worthNaming:
		return "a go-ahead"
	}
	return "a go-ahead for " + words
}

// pull is how far scores favour the pick. For high and above, whatever argues against the easier levels counts.
func pull(s model.Scores, pick level.Level) float64 {
	// A feature's four weights sum to zero, so each is a pull against the rest.
	if pick >= level.High {
		return (s[2] + s[3]) / 2
	}
	return s[pick-level.Low]
}
