package bench

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Reason is why a commit is left out.
type Reason string

// The reasons, in the order in which they are looked for.
const (
	NoParent     Reason = "no_parent"
	Merge        Reason = "merge"
	NoTests      Reason = "no_tests"
	NoCode       Reason = "no_code"
	TooLarge     Reason = "too_large"
	NoMessage    Reason = "no_message"
	SetupFails   Reason = "setup_fails"
	Flaky        Reason = "flaky"
	FailsAfter   Reason = "fails_after"
	PassesBefore Reason = "passes_before"
)

// reasons holds what is said of each, and what the user can do about it.
var reasons = map[Reason]struct{ says, advice string }{
	NoParent:     {says: "no earlier commit to start from"},
	Merge:        {says: "a merge"},
	NoTests:      {says: "no test file added or changed"},
	NoCode:       {says: "no code changed"},
	TooLarge:     {"too many files changed", "raise --max-files to take these"},
	NoMessage:    {says: "no message to give the agent"},
	SetupFails:   {"the set-up command fails", "see that --setup works in a new clone"},
	Flaky:        {"a flaky test, which both passed and failed on the same files", "have --check leave it out"},
	FailsAfter:   {"the check fails after the commit", "if it needs files that git ignores, make them with --setup"},
	PassesBefore: {"the new tests pass before the commit", "if they should not, see that --check runs them"},
}

// LeftOut is a commit that makes no task.
type LeftOut struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Reason  Reason `json:"reason"`
	Detail  string `json:"detail,omitempty"`
}

// Found is the account of a look through a history.
type Found struct {
	Tasks   []Task    `json:"tasks"`
	LeftOut []LeftOut `json:"left_out"`
	// NotRead counts the commits past the limit.
	NotRead int `json:"commits_not_read"`
	// File holds the tasks, if there are any.
	File string `json:"file,omitempty"`
}

func (f Found) usable() (n int) {
	for _, task := range f.Tasks {
		if !task.Skip {
			n++
		}
	}
	return n
}

// Drops reports whether a known task, which the user may have edited, is not among those found.
func (f Found) Drops(known Tasks) bool {
	return slices.ContainsFunc(known.List, func(old Task) bool {
		return !slices.ContainsFunc(f.Tasks, func(t Task) bool { return strings.HasPrefix(t.ID(), old.ID()) })
	})
}

// String is the text that ends a search.
func (f Found) String() string {
	var text strings.Builder
	if len(f.Tasks) > 0 {
		fmt.Fprintf(&text, "Found %s. You can read and edit the list in %s\n", count(len(f.Tasks), "task"), f.File)
	}
	if whole := slices.DeleteFunc(slices.Clone(f.Tasks), func(t Task) bool { return !t.UpperBound }); len(whole) > 0 {
		fmt.Fprintf(&text, "In %d of them the check sees every failing test. That flatters a ladder, so its result there is an upper bound.\n", len(whole))
	}
	if len(f.LeftOut) > 0 {
		fmt.Fprintf(&text, "\nLeft out %s:\n", count(len(f.LeftOut), "commit"))
	}
	counts := map[Reason]int{}
	for _, commit := range f.LeftOut {
		counts[commit.Reason]++
	}
	for _, reason := range slices.SortedFunc(maps.Keys(counts), func(a, b Reason) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		fmt.Fprintf(&text, "%5d  %s\n", counts[reason], strings.TrimSuffix(reasons[reason].says+": "+reasons[reason].advice, ": "))
	}
	if f.NotRead > 0 {
		fmt.Fprintf(&text, "\nRaise --limit to look through %s.\n", count(f.NotRead, "more commit"))
	}
	return strings.TrimPrefix(text.String(), "\n")
}

func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}
