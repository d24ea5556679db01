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
	cmd.Flags().String("since", "7d", sinceHelp+"; when given, it cuts the trial too")
	return withConfig(cmd, func(in invocation, _ []string) (err error) {
		input := report.Input{Config: in.config, Now: time.Now()}
		if input.Since, err = in.since(input.Now); err != nil {
			return err
		}
		if cmd.Flags().Changed("since") {
			input.TrialSince = input.Since
		}
		input.Store = inspectStore(cmd, input.Config)
		defer input.Store.Close()
		built, err := report.Build(cmd.Context(), input)
		if err != nil {
			return err
		}
		return printReport(in.cmd, built, built.Text())
	})
}
