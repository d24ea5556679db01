package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"effort/internal/solve/bench/verdict"
	"effort/internal/solve/ladder"
)

// WriteBench writes a benchmark's report: for each client and model the answer, the figures, and what would firm it up.
func WriteBench(w io.Writer, r verdict.Report) error {
	if len(r.Comparisons) == 0 {
		_, err := fmt.Fprintln(w, "No task has run yet. Start with `effort bench run`.")
		return err
	}
	var parts []string
	for _, c := range r.Comparisons {
		heading := fmt.Sprintf("%s, %s, %s", c.Client, cmp.Or(c.Model, "its default model"), count(c.Tasks, "task"))
		parts = append(parts, paragraph(benchAnswer(c), benchRisk(c.Recommendation), benchFirmness(c.Recommendation), benchAction(c)), paragraph(heading)+benchTable(c.Settings))
		if versus := benchVersus(c.Settings); versus != "" {
			parts = append(parts, versus)
		}
		parts = append(parts, paragraph(benchCheck(c)...))
	}
	parts = append(parts, paragraph("Brackets are 95% intervals, from your runs alone. Dollars are at list prices.", r.Caveat))
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

// paragraph puts each text that is not empty on a line.
func paragraph(texts ...string) (lines string) {
	for _, text := range texts {
		if text != "" {
			lines += Clean(text) + "\n"
		}
	}
	return lines
}

func settingName(rungs ladder.Rungs) string {
	if len(rungs) > 1 {
		return "the ladder " + rungs.String()
	}
	return rungs.String()
}

func benchAnswer(c verdict.Comparison) string {
	r, baseline := c.Recommendation, settingName(c.Settings[0].Rungs)
	advised := c.Settings[slices.IndexFunc(c.Settings, func(s verdict.Setting) bool { return slices.Equal(s.Rungs, r.Rungs) })]
	versus := advised.Versus
	switch r.Reason {
	case verdict.Cheaper:
		return fmt.Sprintf("Use %s. It cost %.0f%% less than %s, and solved %d of %s against %d of %d.",
			settingName(r.Rungs), math.Round(100*(1-versus.Cost.Value)), baseline, advised.Solved, count(advised.Tasks, "task"), c.Settings[0].Solved, c.Settings[0].Tasks)
	case verdict.SolvesMore:
		text := fmt.Sprintf("Use %s. It solved %.0f more tasks in 100 than %s", settingName(r.Rungs), math.Round(100*versus.Success.Value), baseline)
		if versus.Cost != nil {
			text += fmt.Sprintf(", for %.0f%% of the cost", 100*versus.Cost.Value)
		}
		return text + "."
	case verdict.CheaperIsRisky:
		return fmt.Sprintf("Stay at %s. What costs less may well fail more than %.0f extra tasks in 100.", baseline, 100*verdict.Margin)
	case verdict.NothingCheaper:
		return fmt.Sprintf("Stay at %s. Nothing else cost clearly less or solved clearly more.", baseline)
	case verdict.NoCosts:
		return fmt.Sprintf("Stay at %s. The runs have no cost to compare: `effort models` shows whether this model has a price.", baseline)
	default:
		return fmt.Sprintf("There is nothing to compare %s with yet. Run the same tasks at another level, with `effort bench run --compare`.", baseline)
	}
}

func benchRisk(r verdict.Recommendation) string {
	if r.Reason != verdict.Cheaper {
		return ""
	}
	return fmt.Sprintf("By your runs and public benchmarks together, it is unlikely to fail more than %.0f extra tasks in 100.", 100*verdict.Margin)
}

// benchAction says how to take up advice that is not to stay.
func benchAction(c verdict.Comparison) string {
	switch r := c.Recommendation; {
	case r.Reason != verdict.Cheaper && r.Reason != verdict.SolvesMore:
		return ""
	case len(r.Rungs) == 1:
		return fmt.Sprintf("To use it, make %s your level in %s.", r.Rungs, c.Client)
	default:
		return fmt.Sprintf("A ladder moves up a level only after a failed check. To use it: effort solve --ladder %s --check COMMAND %s PROMPT", r.Rungs, c.Client)
	}
}

func benchFirmness(r verdict.Recommendation) string {
	switch {
	case r.Firm:
		return "That answer is firm."
	case r.MoreTasks == 0:
		return ""
	default:
		return fmt.Sprintf("That answer is not firm. If these figures hold, a firm one needs about %s and %s.", count(r.MoreTasks, "more task"), Money(r.MoreCost))
	}
}

func benchTable(settings []verdict.Setting) string {
	rows := [][]string{{"", "level", "solved", "", "cost a task", "time a task"}}
	for _, row := range benchRows(settings) {
		rows = append(rows, append([]string{""}, row...))
	}
	return aligned(rows)
}

func benchRows(settings []verdict.Setting) (rows [][]string) {
	for _, s := range settings {
		success := fmt.Sprintf("%.0f%% (%.0f to %.0f)", 100*s.Success.Value, math.Floor(100*s.Success.Low), math.Ceil(100*s.Success.High))
		elapsed := time.Duration(s.Seconds * float64(time.Second)).Round(time.Second)
		rows = append(rows, []string{s.Rungs.String(), fmt.Sprintf("%d of %d", s.Solved, s.Tasks), success, Money(s.Cost), elapsed.String()})
	}
	return rows
}

func benchVersus(settings []verdict.Setting) string {
	points := func(value float64, round func(float64) float64) string {
		return fmt.Sprintf("%+d", int(round(100*value)))
	}
	change := func(r *verdict.Ratio) string {
		if r == nil {
			return "-"
		}
		text := points(r.Value-1, math.Round) + "%"
		if r.Low != nil {
			text += fmt.Sprintf(" (%s to %s)", points(*r.Low-1, math.Floor), points(*r.High-1, math.Ceil))
		}
		return text
	}
	rows := [][]string{{"", "level", "tasks", "solved, of 100", "cost", "time"}}
	var expected []string
	for _, s := range settings {
		v := s.Versus
		if v == nil {
			continue
		}
		success := fmt.Sprintf("%s (%s to %s)", points(v.Success.Value, math.Round), points(v.Success.Low, math.Floor), points(v.Success.High, math.Ceil))
		rows = append(rows, []string{"", s.Rungs.String(), number(v.Tasks), success, change(v.Cost), change(v.Time)})
		expected = append(expected, fmt.Sprintf("Counting public benchmarks too, expect %s solved of 100 from %s. The chance of worse than -%.0f is about %.0f%%.",
			points(v.Expected, math.Round), settingName(s.Rungs), 100*verdict.Margin, min(max(100*v.Risk, 1), 99)))
	}
	if len(expected) == 0 {
		return ""
	}
	return paragraph("Against "+settingName(settings[0].Rungs)+", on the same tasks") + aligned(rows) + paragraph(expected...)
}

func benchCheck(c verdict.Comparison) []string {
	text := "How often the check misses a failure is not known yet: no attempt failed on a task with tests held back."
	if c.Check.Failures > 0 {
		text = fmt.Sprintf("The check, given half of each task's tests, missed %s of %s.", number(c.Check.Missed), count(c.Check.Failures, "failed attempt"))
	}
	if c.Check.MissesTooMuch {
		text += " That is too many to start low: use a stronger check, or stay at your usual level."
	}
	lines := []string{text}
	for _, s := range c.Settings {
		if s.UpperBound > 0 {
			lines = append(lines, fmt.Sprintf("The figures of %s are an upper bound: on %d of its %s the check had every failing test.",
				settingName(s.Rungs), s.UpperBound, count(s.Tasks, "task")))
		}
	}
	return lines
}
