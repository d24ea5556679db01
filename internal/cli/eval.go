package cli

import "github.com/spf13/cobra"

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Score and tune the classifier on your own turns, or replay the ladder",
		Args:  cobra.ArbitraryArgs,
		RunE:  helpOrUnknown,
	}
	cmd.AddCommand(newEvalLabelCommand(), newEvalLadderCommand(), newEvalSampleCommand(), newEvalScoreCommand(), newEvalTuneCommand())
	return cmd
}
