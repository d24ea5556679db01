package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"effort/internal/config"
	"effort/internal/solve/bench"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/bench/verdict"
	"effort/internal/support/redact"
	"effort/internal/view/report"
)

func newBenchReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Say which level to use, from the runs so far",
		Long: "Recommend a level or a ladder, and give the success, cost and time of each that ran.\n" +
			"It merges every results*.jsonl in the folder and below it.",
		Example: `  effort bench report
  effort bench report --dir downloaded-results --json`,
		Args: cobra.NoArgs,
	}
	return withConfig(withBenchDir(cmd), func(in invocation, _ []string) error {
		dir, err := in.benchDir()
		if err != nil {
			return err
		}
		rows, err := bench.Results(dir)
		switch {
		case err != nil:
			return err
		case len(rows) == 0 && cmd.Flags().Changed("dir"):
			return usageErrorf("there are no results in %s: name the folder that holds results*.jsonl", dir)
		case wantsJSON(cmd):
			return report.WriteJSON(cmd.OutOrStdout(), verdict.Of(rows))
		}
		if err := report.WriteBench(cmd.OutOrStdout(), verdict.Of(rows)); err != nil {
			return err
		}
		if _, absent := os.Stat(result.ChangesDir(dir)); absent == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "They are in", report.Clean(result.ChangesDir(dir)))
		}
		return err
	})
}

// benchFoundMisses reports whether this project's benchmark shows that a check misses too many failures.
// Results that cannot be read show nothing.
func benchFoundMisses(ctx context.Context, cfg *config.Config, check string) bool {
	dir, err := projectsBenchDir(ctx, cfg)
	if err != nil {
		return false
	}
	rows, _ := bench.Results(dir)
	check = redact.Text(check)
	return verdict.CheckMissesTooMuch(slices.DeleteFunc(rows, func(row result.Row) bool { return row.Check != check }))
}
