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
	// Verified says that it also failed before the work, and that the pass does not depend on TestsChanged.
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
		return []string{"Not solved."}
	case o.Verified && len(o.FilesChanged) == 0 && !o.FilesUnknown:
		return []string{"The check passes now, though no file changed. It may be flaky, or the fix lies in a path that git ignores."}
	case o.Verified:
		return []string{"Solved: the check failed before the work, and passes now."}
	}
	if len(o.TestsChanged) > 0 {
		lines = append(lines, list("The pass depends on edits to tests that were already there. Read them, or forbid them with --protect:", o.TestsChanged))
	}
	if o.passedBefore {
		lines = append(lines, "The work is not verified: the check passed before it too. To get one that can tell, use --test-first.")
	}
	return lines
}

func (o Outcome) files() string {
	switch {
	case o.FilesUnknown:
		return "Which files changed is not known, so edits to tests were not seen."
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
	row := func(rung any, t Turn, result string) {
		fmt.Fprintf(table, "%v\t%s\t%s\t%s\t%s\t%s\t%s\n", rung, report.Clean(t.Seat), report.Clean(t.Model), t.Level, t.time(), t.dollars(), result)
	}
	fmt.Fprintln(table, "rung\tseat\tmodel\tlevel\ttime\tcost\tresult")
	for _, turn := range []*Turn{o.Tester, o.Architect} {
		if turn != nil {
			row("", *turn, "")
		}
	}
	for i, attempt := range o.Attempts {
		row(i+1, attempt.Turn, string(attempt.Result))
		if attempt.Judge != nil {
			row("", *attempt.Judge, "")
		}
	}
	result := strings.ReplaceAll(string(o.Stop), "_", " ")
	if o.Passed && !o.Verified {
		result = "not verified"
	} else if !o.Passed && o.Stop == ladder.Solved {
		result = "not solved in your folder"
	}
	row("all", Turn{Spent: o.Spent}, result)
	_ = table.Flush() // A strings.Builder never fails.
	return strings.TrimSuffix(text.String(), "\n")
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
