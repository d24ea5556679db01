package cli

import "github.com/spf13/cobra"

var evaluations []func() *cobra.Command

// registerEval adds a sub-command of eval. Call it from an init function.
func registerEval(evaluation func() *cobra.Command) { evaluations = append(evaluations, evaluation) }

func init() { register(newEvalCommand) }

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Score and tune the classifier on your own turns, or replay the ladder",
		Args:  cobra.ArbitraryArgs,
		RunE:  helpOrUnknownVerb,
	}
	for _, evaluation := range evaluations {
		cmd.AddCommand(evaluation())
	}
	return cmd
}
