package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"effort/internal/config"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/bench/verdict"
	"effort/internal/support/redact"
	"effort/internal/view/report"
)

func newBenchReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Compare the settings, and recommend one",
		Long: "Give each setting's success, cost and time, how they differ, how often the check missed a failure, and a recommendation.\n" +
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
		rows, err := result.Read(dir)
		switch {
		case err != nil:
			return err
		case len(rows) == 0 && cmd.Flags().Changed("dir"):
			return usageErrorf("there are no results in %s: name the folder that holds results*.jsonl", dir)
		case wantsJSON(cmd):
			return report.WriteJSON(cmd.OutOrStdout(), verdict.Of(rows))
		}
		return report.WriteBench(cmd.OutOrStdout(), verdict.Of(rows))
	})
}

// benchFoundMisses reports whether this project's benchmark shows that a check misses too many failures.
// Results that cannot be read show nothing.
func benchFoundMisses(ctx context.Context, cfg *config.Config, check string) bool {
	dir, err := projectsBenchDir(ctx, cfg)
	if err != nil {
		return false
	}
	rows, _ := result.Read(dir)
	check = redact.Text(check)
	return verdict.CheckMissesTooMuch(slices.DeleteFunc(rows, func(row result.Row) bool { return row.Check != check }))
}
