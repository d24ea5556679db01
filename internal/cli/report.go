package cli

import (
	"time"

	"github.com/spf13/cobra"

	"effort/internal/view/report"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Show what routing changed, what it cost, and the trial's verdict",
		Long: "Show the mix of levels against the weeks before, cache misses after our changes against other misses,\n" +
			"held changes and why, the classifier's own cost, and the verdict of the randomised trial.",
		Example: "  effort report\n  effort report --since 30d --json",
		Args:    cobra.NoArgs,
	}
	in := &inspection{cmd: cmd}
	cmd.Flags().BoolVar(&in.asJSON, "json", false, "print JSON")
	since := cmd.Flags().String("since", "7d", "count from `WHEN`: an age such as 2h or 30d, or a date; when given, it cuts the trial too")
	cmd.RunE = func(*cobra.Command, []string) (err error) {
		input := report.Input{Now: time.Now()}
		if input.Since, err = report.ParseSince(*since, input.Now); err != nil {
			return usageErrorf("--since: %w", err)
		}
		if cmd.Flags().Changed("since") {
			input.TrialSince = input.Since
		}
		if input.Config, err = loadConfig(cmd); err != nil {
			return err
		}
		input.Store = inspectStore(cmd, input.Config)
		defer input.Store.Close()
		built, err := report.Build(cmd.Context(), input)
		if err != nil {
			return err
		}
		return in.print(built, built.Text())
	}
	return cmd
}
