package embedded

import (
	"slices"

	"effort/internal/classify"
	"effort/internal/router/level"
)

// kinds words the encoder's kinds of work, in its order, with the levels that each one usually takes.
var kinds = [...]struct {
	words       string
	least, most level.Level
}{
	{"a chore on the working tree", level.Low, level.Medium},
	{"a command to run", level.Low, level.Medium},
	{"a small dictated edit", level.Low, level.Medium},
	{"a quick question", level.Low, level.Medium},
	{"a passing remark", level.Low, level.Medium},
	{"a search of the code", level.Low, level.Medium},
	{"a local edit", level.Low, level.Medium},
	{"a clear, small bug", level.Low, level.High},
	{"documentation", level.Low, level.High},
	{"work on tests", level.Low, level.High},
	{"a question about the code", level.Low, level.High},
	{"a feature to build", level.Medium, level.XHigh},
	{"a failure of unknown cause", level.Medium, level.XHigh},
	{"a review", level.Medium, level.XHigh},
	{"a refactoring", level.Medium, level.XHigh},
	{"design work", level.Medium, level.XHigh},
	{"performance work", level.Medium, level.XHigh},
	{"work on concurrency", level.Medium, level.XHigh},
	{"work on security", level.Medium, level.XHigh},
	{"a migration", level.Medium, level.XHigh},
}

const (
	// A kind is named without a hedge from this probability.
	clearKind = 0.4
	// A pick is called unsure below this probability. docs/classifier.md says how often each sort is right.
	surePick = 0.5
)

// why names the likeliest kind of work, and says so where the pick departs from that kind or is a close call.
func why(r *reading, v classify.Verdict) string {
	switch {
	case r.unfamiliar:
		return "unlike the prompts that it was trained on"
	case len(r.Prompt) == 0:
		return "an empty prompt"
	}
	likeliest := slices.Index(r.kinds[:], slices.Max(r.kinds[:]))
	kind, pick := kinds[likeliest], v.Level(0)
	words := kind.words
	if r.kinds[likeliest] < clearKind {
		words = "perhaps " + words
	}
	switch hasContext := len(r.PreviousAnswer)+len(r.PreviousPrompt) > 0; {
	case r.Approves() && !hasContext:
		return "a go-ahead with nothing before it"
	case r.Approves(), r.approves > 0.5 && hasContext:
		words = "a go-ahead for " + words
	}
	switch {
	case pick > kind.most:
		words += ", but larger than most"
	case pick < kind.least:
		words += ", but smaller than most"
	}
	if other, unsure := rival(v.Effort, pick); unsure {
		words += " (unsure: it could be " + other.String() + ")"
	}
	return words
}

// rival returns the likeliest level other than the pick, and whether the pick is unsure.
func rival(p classify.Probabilities, pick level.Level) (other level.Level, unsure bool) {
	shares := [...]float64{level.Low: p.Low, level.Medium: p.Medium, level.High: p.High, level.XHigh: p.XHigh}
	for l := level.Low; l <= level.XHigh; l++ {
		if l != pick && shares[l] > shares[other] {
			other = l
		}
	}
	return other, shares[pick] < surePick
}
