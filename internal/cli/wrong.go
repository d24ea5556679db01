package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"effort/internal/door/slash"
	"effort/internal/router/level"
)

func newWrongCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wrong LEVEL",
		Short: "Say which level the last turn deserved, and use it for the next",
		Long: "Label the last typed turn with the level that it deserved. In enforce mode the next typed turn gets that level.\n" +
			"The conversation is the one that this command runs inside, else the only active one in this directory or anywhere.",
		Example:   "  effort wrong high",
		ValidArgs: []string{"low", "medium", "high", "xhigh", "max"},
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageErrorf("name the one level that the last turn deserved, as in `effort wrong high`")
			}
			return nil
		},
	}
	return inspect(cmd, "the conversation", correctLastTurn)
}

func correctLastTurn(in *inspection, args []string) error {
	deserved, err := level.Parse(args[0])
	if err != nil {
		return exitError{exitUsage, err}
	}
	ctx := in.cmd.Context()
	c, err := in.certain("turn to label")
	if err != nil {
		return err
	}
	correction, err := slash.Correct(ctx, in.store, *c, deserved, in.conversations.Now)
	if err != nil {
		return err
	}
	return printReport(in.cmd, correction, fmt.Sprintf("Conversation %s\n%s", c, correction.Text()))
}
