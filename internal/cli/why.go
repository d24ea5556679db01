package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"effort/internal/view/explain"
	"effort/internal/view/report"
)

func newWhyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why",
		Short: "Explain the level of the last turn",
		Long: "Explain the last turn: the level that went out, who decided it and why, and what it cost.\n" +
			"The conversation is the one that this command runs inside, else the latest in this directory, else the latest.",
		Args: cobra.NoArgs,
	}
	details := cmd.Flags().Bool("details", false, "also show the tokens, and what the classifier said")
	return inspect(cmd, "the conversation", func(in *inspection, _ []string) error { return explainLastTurn(in, *details) })
}

func explainLastTurn(in *inspection, details bool) error {
	c, err := in.meant()
	if err != nil {
		return err
	}
	if c == nil {
		return printReport(in.cmd, nil, report.NothingYet+"\n")
	}
	turn, err := report.LastTurn(in.cmd.Context(), in.store, *c)
	if err != nil {
		return err
	}
	if turn == nil {
		return printReport(in.cmd, nil, fmt.Sprintf("No turn is recorded in conversation %s.\n`effort log -c %s` shows its other requests.\n", c, c.Short))
	}
	commands := explain.InShell("")
	if in.isNamed() {
		commands = explain.InShell(c.Short)
	}
	return printReport(in.cmd, turn, turn.Text(commands, details))
}
