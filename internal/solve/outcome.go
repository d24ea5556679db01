package solve

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"effort/internal/router/level"
	"effort/internal/solve/check"
	"effort/internal/solve/ladder"
	"effort/internal/view/report"
)

// Outcome is the account of a run.
type Outcome struct {
	// Passed says that the check passed, that any judge approved, and that the work is in the user's folder.
	Passed bool `json:"passed"`
	// Verified says that it also failed before the work, that the agent changed a file, and that the pass does not
	// depend on TestsChanged.
	Verified bool `json:"verified"`
	// TestsChanged lists the edited tests that were already there, unless the check passes without those edits too.
	TestsChanged []string `json:"tests_changed"`
	// FilesChanged lists what the agent changed in the user's folder, from the repository's root.
	// FilesUnknown says that neither list could be made.
	FilesChanged []string `json:"files_changed"`
	FilesUnknown bool     `json:"files_unknown,omitempty"`
	// Answer is the agent's last, and Resume the command that goes on with its conversation.
	Answer string `json:"answer"`
	Resume string `json:"resume,omitempty"`
	// Kept lists the folders that hold work which is not in the user's.
	Kept  []string    `json:"kept,omitempty"`
	Check string      `json:"check"`
	Stop  ladder.Stop `json:"stop"`
	// Problem says why a run did not pass, and what to do.
	Problem  string       `json:"problem,omitempty"`
	Client   string       `json:"client"`
	Rungs    ladder.Rungs `json:"rungs"`
	Attempts []Attempt    `json:"attempts"`
	// Tester and Architect are nil without one.
	Tester    *Turn `json:"tester,omitempty"`
	Architect *Turn `json:"architect,omitempty"`
	Spent

	passedBefore bool
}

// Spent is time, and dollars at list prices. Unpriced says that Cost leaves out a model with no known price.
type Spent struct {
	Seconds  float64 `json:"seconds"`
	Cost     float64 `json:"cost"`
	Unpriced bool    `json:"unpriced,omitempty"`
}

// Turn is one seat's work.
type Turn struct {
	Seat         string      `json:"seat"`
	Model        string      `json:"model"`
	Level        level.Level `json:"level"`
	Conversation string      `json:"conversation,omitempty"`
	Spent
}

// Attempt is one rung. Its time includes its check.
type Attempt struct {
	Turn
	Result ladder.Result `json:"result"`
	// Protected lists the protected files whose edit failed the attempt.
	Protected []string `json:"protected,omitempty"`
	// Check and Judge are nil where the attempt did not get that far.
	Check *check.Result `json:"check,omitempty"`
	Judge *Turn         `json:"judge,omitempty"`
}

// String is the text that ends a run.
func (o Outcome) String() string {
	parts := append(o.verdict(), o.table(), report.CleanLines(strings.TrimSpace(o.Answer)), o.files())
	if len(o.Kept) > 0 {
		parts = append(parts, list("Work that was not applied is kept in:", o.Kept))
	}
	if o.Resume != "" {
		parts = append(parts, "To go on: "+report.Clean(o.Resume))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}

func (o Outcome) verdict() (lines []string) {
	switch {
	case !o.Passed:
		return []string{"Not solved" + o.whyNot() + "."}
	case o.Verified:
		return []string{"Solved: the check failed before the work, and passes now."}
	}
	if len(o.TestsChanged) > 0 {
		lines = append(lines, list("The pass depends on edits to tests that were already there, so it is not verified.\n"+
			"Read these edits, or forbid them with --protect:", o.TestsChanged))
	}
	switch {
	case o.passedBefore:
		lines = append(lines, "The work is not verified: the check passed before it too.\nRead the change, or have a failing test written with --test-first.")
	case o.FilesUnknown:
		lines = append(lines, "The work is not verified: the check passes now, but edits to tests could not be seen.\nRead the change before you rely on it.")
	case lines == nil:
		lines = append(lines, "The work is not verified: the check passes now, though no change to a file was seen.\n"+
			"The check may be flaky, or the fix may lie in a path that git ignores. Run the check again.")
	}
	return lines
}

// whyNot is the short of it. The problem, with what to do, is the run's last line.
func (o Outcome) whyNot() string {
	switch o.Stop {
	case ladder.Solved:
		return ": an attempt passed, but its work has not passed in your folder"
	case ladder.OutOfRungs:
		return ": every attempt failed"
	case ladder.OutOfMoney:
		return ": the spending limit was reached"
	case ladder.OutOfTime:
		return ": the time limit was reached"
	default:
		return ": the run was stopped early"
	}
}

func (o Outcome) files() string {
	switch {
	case o.FilesUnknown:
		return "Which files changed is not known."
	case len(o.FilesChanged) == 0:
		return "No file changed."
	}
	return list("Files changed:", o.FilesChanged)
}

// maxListed bounds a list of paths on the screen.
const maxListed = 40

func list(title string, paths []string) string {
	lines := []string{title}
	for _, path := range paths[:min(len(paths), maxListed)] {
		lines = append(lines, report.Clean(path))
	}
	if more := len(paths) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, which --json lists", more))
	}
	return strings.Join(lines, "\n  ")
}

func (o Outcome) table() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(step string, t Turn, result ladder.Result) {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", step, report.Clean(t.Model), t.Level, t.time(), t.dollars(), result)
	}
	fmt.Fprintln(table, "\tmodel\tlevel\ttime\tcost\tresult")
	if o.Tester != nil {
		row("new test", *o.Tester, "")
	}
	if o.Architect != nil {
		row("architect", *o.Architect, "")
	}
	for i, attempt := range o.Attempts {
		row(fmt.Sprint("attempt ", i+1), attempt.Turn, attempt.Result)
		if attempt.Judge != nil {
			row("judge", *attempt.Judge, "")
		}
	}
	row("total", Turn{Spent: o.Spent}, "")
	_ = table.Flush() // A strings.Builder never fails.
	return strings.TrimRight(text.String(), " \n")
}

func (s Spent) time() time.Duration {
	return time.Duration(s.Seconds * float64(time.Second)).Round(100 * time.Millisecond)
}

func (s Spent) dollars() string {
	if s.Unpriced {
		return "unknown"
	}
	return fmt.Sprintf("$%.3f", s.Cost)
}
