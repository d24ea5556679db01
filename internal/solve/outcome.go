package solve

import (
	"fmt"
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
	Passed bool        `json:"passed"`
	Stop   ladder.Stop `json:"stop"`
	// Problem says why a run did not pass, and what to do.
	Problem  string       `json:"problem,omitempty"`
	Client   string       `json:"client"`
	Rungs    ladder.Rungs `json:"rungs"`
	Attempts []Attempt    `json:"attempts"`
	// Architect is nil without one.
	Architect *Turn `json:"architect,omitempty"`
	Spent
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
	// Check and Judge are nil where the attempt did not get that far.
	Check *check.Result `json:"check,omitempty"`
	Judge *Turn         `json:"judge,omitempty"`
}

// String is the table that ends a run.
func (o Outcome) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(rung any, t Turn, result string) {
		fmt.Fprintf(table, "%v\t%s\t%s\t%s\t%s\t%s\t%s\n", rung, report.Clean(t.Seat), report.Clean(t.Model), t.Level, t.time(), t.dollars(), result)
	}
	fmt.Fprintln(table, "rung\tseat\tmodel\tlevel\ttime\tcost\tresult")
	if o.Architect != nil {
		row("", *o.Architect, "")
	}
	for i, attempt := range o.Attempts {
		row(i+1, attempt.Turn, string(attempt.Result))
		if attempt.Judge != nil {
			row("", *attempt.Judge, "")
		}
	}
	row("all", Turn{Spent: o.Spent}, strings.ReplaceAll(string(o.Stop), "_", " "))
	_ = table.Flush() // A strings.Builder never fails.
	return text.String()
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
