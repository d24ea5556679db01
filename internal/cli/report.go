package cli

import (
	"time"

	"github.com/spf13/cobra"

	"effort/internal/view/report"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Show what routing saved, what it changed, and the trial's verdict",
		Long: "Estimate the dollars and waiting time that routing saved against your usual level; a trial's verdict replaces that.\n" +
			"Then show spend by model, client and project, the levels that turns ran at, lost cache, and what picking levels cost.",
		Example: "  effort report\n  effort report --since 30d --json",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().String("since", report.DefaultSince, sinceHelp+"; when given, it cuts the trial too")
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
