package solve

import (
	"context"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"effort/internal/classify"
	"effort/internal/router/level"
)

const (
	// minConfidence is the probability that the classifier must give to a cheaper worker being enough.
	minConfidence = 0.85
	// classifierWait is how long it has to answer.
	classifierWait = 8 * time.Second
)

// labelledLine matches "LABEL: value", also as a list item, a heading or in bold.
var labelledLine = regexp.MustCompile("(?m)^[ \\t>*_#`-]*([A-Za-z]+)[*_`]*:[ \\t*_`]*(.*)$")

// labelled returns the values of an answer's lines with the label, in order.
func labelled(answer, label string) (values []string) {
	for _, match := range labelledLine.FindAllStringSubmatch(answer, -1) {
		if strings.EqualFold(match[1], label) {
			values = append(values, strings.Trim(match[2], " \t\r*_`."))
		}
	}
	return values
}

// says reports whether an answer's last line with the label holds one of the lower-case words and nothing else.
func says(answer, label string, words ...string) bool {
	values := labelled(answer, label)
	return len(values) > 0 && slices.Contains(words, strings.ToLower(values[len(values)-1]))
}

// citesFile reports whether one of the architect's notes starts with a file that exists, and says something of it.
func citesFile(terms string, project fs.FS) bool {
	for _, note := range labelled(terms, "note") {
		file, remark, _ := strings.Cut(note, " ")
		file, _, _ = strings.Cut(strings.Trim(file, "`,"), ":")
		if info, err := fs.Stat(project, path.Clean(strings.Trim(file, "`"))); err == nil && !info.IsDir() && remark != "" {
			return true
		}
	}
	return false
}

// assignment is what the choice of a worker rests on.
type assignment struct {
	task, terms string
	project     fs.FS
	classifier  classify.Classifier
}

// choose returns the cheapest worker that is safe, and why. Any doubt leaves the task with the last.
func (a assignment) choose(ctx context.Context, workers []seat) (seat, string) {
	last := workers[len(workers)-1]
	switch {
	case a.terms == "":
		return last, "a cheaper worker needs terms from --architect"
	case !says(a.terms, "routine", "yes"):
		return last, "the architect did not mark it routine"
	case !says(a.terms, "risk", "low"):
		return last, "the architect did not call its risk low"
	case !citesFile(a.terms, a.project):
		return last, "the architect gave no note from the code"
	}
	ctx, cancel := context.WithTimeout(ctx, classifierWait)
	defer cancel()
	verdict, err := a.classifier.Classify(ctx, classify.Input{Prompt: a.task, PreviousAnswer: a.terms})
	if err != nil {
		return last, "the classifier gave no answer"
	}
	if needed := verdict.Level(minConfidence); needed != level.Unset && !verdict.Unfamiliar {
		for _, worker := range workers[:len(workers)-1] {
			// Routine work is what low or medium does well.
			if needed <= min(worker.ceiling.Or(level.Medium), level.Medium) {
				return worker, "the architect and the classifier both find it routine"
			}
		}
	}
	return last, "the classifier is not sure that it is routine"
}
