package eval

import (
	"fmt"
	"slices"
	"strings"

	"effort/internal/view/report"
)

// Text is the scores for a terminal.
func (s Scores) Text() string {
	if s.Labelled == 0 {
		return "No turn has a label yet. Run `effort eval sample`, then `effort eval label`; `effort wrong LEVEL` labels one too.\n"
	}
	var text strings.Builder
	for _, card := range s.Cards {
		name := report.Clean(strings.TrimSpace(card.Classifier + " " + card.Model))
		fmt.Fprintf(&text, "%s, version %s, at threshold %.2f\n", name, report.Clean(card.Version), card.Threshold)
		text.WriteString(table(card.Contexts, card.Thresholds, card.Constants) + "\n")
	}
	if len(s.Cards) > 1 {
		text.WriteString("Each classifier and version is scored apart. A turn known only from `effort wrong` counts for the one that judged it.\n")
	}
	if s.Unscored > 0 {
		fmt.Fprintf(&text, "%d of %d labelled turns were not scored, for lack of their text or of an answer. %s\n", s.Unscored, s.Labelled, report.Clean(s.Failure))
	}
	text.WriteString("These figures measure agreement with the labels, not success at the tasks.\n")
	return text.String()
}

// Text is the comparison for a terminal.
func (t Tuning) Text() string {
	return fmt.Sprintf("On labels held back, in %d folds:\n%s\nLog loss went from %.3f to %.3f (standard error %.3f).\n",
		folds, table([]Row{t.Shipped, t.Tuned}), t.ShippedLoss, t.TunedLoss, t.StandardError)
}

func table(groups ...[]Row) string {
	width := 0
	for _, row := range slices.Concat(groups...) {
		width = max(width, len(row.Name))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "  %-*s  turns  exact  95%% interval  too low  by two  too high\n", width, "")
	for i, rows := range groups {
		if i > 0 {
			text.WriteString("\n")
		}
		for _, r := range rows {
			fmt.Fprintf(&text, "  %-*s  %5d  %4.0f%%  %4.0f to %3.0f%%  %6.0f%%  %5.0f%%  %7.0f%%\n", width, report.Clean(r.Name), r.Turns,
				100*r.Exact, 100*r.ExactLow, 100*r.ExactHigh, 100*r.TooLow, 100*r.TooLowByTwo, 100*r.TooHigh)
		}
	}
	return text.String()
}
