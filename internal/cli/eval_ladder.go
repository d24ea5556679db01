package cli

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"effort/internal/config"
	"effort/internal/solve/ladder"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

const ladderCaveat = "This is an upper bound: the trials are independent tries, and the check is the benchmark's own hidden tests."

type evalLadderCommand struct {
	model  string
	missed []float64
}

func newEvalLadderCommand() *cobra.Command {
	var c evalLadderCommand
	cmd := &cobra.Command{
		Use:   "ladder [flags] TRIALS",
		Short: "Replay recorded trials through the ladder, beside every fixed level",
		Long: "Replay recorded trials through the ladder, beside every fixed level.\n" +
			"TRIALS holds JSON Lines of {task, model, effort, f2p_passed, f2p_total, cost_usd}, plain or as .xz.\n" +
			"A ladder is chosen on half of the tasks and scored on the other half. One from --ladder is scored on all.",
		Example: `  effort eval ladder trials.jsonl.xz
  effort eval ladder --model claude-opus-5 --ladder low,high --miss 0.1,0.5 trials.jsonl.xz`,
		Args: cobra.ArbitraryArgs,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.model, "model", "", "replay only this `MODEL`")
	flags.Float64SliceVar(&c.missed, "miss", []float64{0.25}, "also replay checks that miss these `SHARES` of failures")
	flags.Lookup("miss").DefValue = "0.25" // in place of [0.250000]
	return withJSON(cmd)
}

func (c *evalLadderCommand) run(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageErrorf("name one file of trials, since none ships with effort: `effort eval ladder --help` gives its format")
	}
	cfg, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	for _, share := range c.missed {
		if valid := share >= 0 && share <= 1; !valid {
			return usageErrorf("--miss cannot be %v: give a share from 0 to 1, such as 0.25", share)
		}
	}
	trials, leftOut, err := readTrialsFile(args[0])
	if err != nil {
		return fmt.Errorf("read %s: %w: give a file of JSON Lines with task, model, effort, f2p_passed, f2p_total and cost_usd", args[0], err)
	}
	skipped := describeLeftOut(leftOut)
	models, err := c.models(trials)
	if err != nil {
		notify(cmd.ErrOrStderr(), skipped...)
		return err
	}

	study := ladder.Study{Rungs: config.Ladder.Get(cfg), Missed: c.missed}
	var evaluations []ladder.Evaluation
	for _, model := range models {
		if evaluation, err := study.Evaluate(model, trials[model]); err != nil {
			skipped = append(skipped, err.Error())
		} else {
			evaluations = append(evaluations, evaluation)
		}
	}
	if len(evaluations) == 0 {
		notify(cmd.ErrOrStderr(), skipped...)
		return fmt.Errorf("%s has nothing to replay: give trials of the same tasks at each level, or name other levels with --ladder", args[0])
	}
	if wantsJSON(cmd) {
		return report.WriteJSON(cmd.OutOrStdout(), map[string]any{"models": evaluations, "skipped": skipped, "caveat": ladderCaveat})
	}
	notify(cmd.ErrOrStderr(), skipped...)
	return writeEvaluations(cmd.OutOrStdout(), evaluations)
}

func describeLeftOut(leftOut ladder.LeftOut) []string {
	notes := []string{}
	if leftOut.NoLevel > 0 {
		notes = append(notes, fmt.Sprintf("trials left out because their effort is missing or is no level: %d", leftOut.NoLevel))
	}
	if leftOut.NoTests > 0 {
		notes = append(notes, fmt.Sprintf("trials left out because they ran no test, so f2p_total is 0: %d", leftOut.NoTests))
	}
	return notes
}

// models takes a dot for a dash, since published trials spell gpt-5.6 as gpt-5-6.
func (c *evalLadderCommand) models(trials map[string][]ladder.Task) ([]string, error) {
	names := slices.Sorted(maps.Keys(trials))
	if c.model == "" || len(names) == 0 {
		return names, nil
	}
	for _, name := range names {
		if strings.EqualFold(strings.ReplaceAll(name, ".", "-"), strings.ReplaceAll(c.model, ".", "-")) {
			return []string{name}, nil
		}
	}
	return nil, usageErrorf("there are no trials of %q: %s", c.model, spelling.Instead(c.model, names))
}

func readTrialsFile(path string) (map[string][]ladder.Task, ladder.LeftOut, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, ladder.LeftOut{}, err
	}
	defer file.Close()
	lines, err := unpackedText(path, bufio.NewReader(file))
	if err != nil {
		return nil, ladder.LeftOut{}, err
	}
	return ladder.ReadTrials(lines)
}

func writeEvaluations(w io.Writer, evaluations []ladder.Evaluation) error {
	percent := func(format string, e ladder.Estimate) string {
		return fmt.Sprintf(format, 100*e.Value, 100*e.Low, 100*e.High)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, e := range evaluations {
		fmt.Fprintf(table, "%s: ladder %s, scored on %d tasks", report.Clean(e.Model), e.Rungs, e.ScoredOn)
		if e.ChosenOn > 0 {
			fmt.Fprintf(table, ", chosen on %d others", e.ChosenOn)
		}
		if e.Incomplete > 0 {
			fmt.Fprintf(table, "; %d more left out for lack of a trial at every level", e.Incomplete)
		}
		fmt.Fprintln(table, "\ncheck misses\tattempts\tsolved\tcost a task\tladder's gain, points\tladder's share of the cost")
		for _, row := range e.Rows {
			name, gain, share := "ladder "+row.Rungs.String(), "-", "-"
			if row.Versus != nil {
				name = fmt.Sprintf("%d x %s", len(row.Rungs), row.Rungs[0])
				gain, share = percent("%+.1f (%+.1f to %+.1f)", row.Versus.SuccessGain), percent("%.0f%% (%.0f-%.0f)", row.Versus.CostRatio)
			}
			fmt.Fprintf(table, "%.3g%%\t%s\t%s\t$%.2f (%.2f-%.2f)\t%s\t%s\n", 100*row.Missed, name,
				percent("%.1f%% (%.0f-%.0f)", row.Success), row.Cost.Value, row.Cost.Low, row.Cost.High, gain, share)
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintln(table, "Brackets are 95% intervals, from resampling tasks.\n"+ladderCaveat)
	return table.Flush()
}
