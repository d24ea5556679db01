package cli

import (
	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/view/report"
)

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what the router has done lately, and whether all is well",
		Long: "Show how many turns were lowered and raised, the mode and goal, recent conversations, the cache, rate limits,\n" +
			"and the health of the classifier and the records. The exit code is 1 when it reports a problem.",
		Args: cobra.NoArgs,
	}
	cmd.Flags().String("since", "7d", sinceHelp)
	return inspect(cmd, "count only the conversation", func(in *inspection, _ []string) (err error) {
		input := report.StatusInput{Config: in.config, Classifier: config.Classifier.Get(in.config), Conversations: in.conversations}
		input.Judge = app.NewClassifier(in.config)
		if input.OnlyCurrent = in.isNamed(); !input.OnlyCurrent || cmd.Flags().Changed("since") {
			if input.Since, err = in.since(in.conversations.Now); err != nil {
				return err
			}
		}
		// The status itself reports a store that cannot be read.
		if input.Current, err = in.meant(); err != nil && in.isNamed() {
			return err
		}
		status := report.BuildStatus(cmd.Context(), input)
		if err := printReport(in.cmd, status, status.Text()); err != nil || len(status.Problems) == 0 {
			return err
		}
		return exitError{code: exitFailure}
	})
}
