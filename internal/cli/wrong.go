package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/correction"
	"effort/internal/door/slash"
	"effort/internal/router/level"
	"effort/internal/view/report"
)

func newWrongCommand() *cobra.Command {
	var list bool
	var forget string
	cmd := &cobra.Command{
		Use:   "wrong LEVEL",
		Short: "Say which level the last turn deserved, and have it remembered",
		Long: "Say which level the last typed turn deserved. In enforce mode the next typed turn gets that level,\n" +
			"and so does the same request from then on, in any conversation.\n" +
			"The conversation is the one that this command runs inside, else the only active one in this directory or anywhere.",
		Example:   "  effort wrong high\n  effort wrong --list\n  effort wrong --forget 3fa4c2d1",
		ValidArgs: []string{"low", "medium", "high", "xhigh", "max"},
		Args: func(cmd *cobra.Command, args []string) error {
			switch manages := list || cmd.Flags().Changed("forget"); {
			case manages && (len(args) > 0 || list && forget != ""):
				return usageErrorf("give only one of a level, --list and --forget ID")
			case !manages && len(args) != 1:
				return usageErrorf("name the one level that the last turn deserved, as in `effort wrong high`")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "list your corrections")
	cmd.Flags().StringVar(&forget, "forget", "", "forget the correction with this `ID`")
	return inspect(cmd, "the conversation", func(in *inspection, args []string) error {
		switch {
		case len(args) > 0:
			return correctLastTurn(in, args)
		case list:
			return listCorrections(in)
		default:
			return forgetCorrection(in, forget)
		}
	})
}

func listCorrections(in *inspection) error {
	set, err := correction.List(in.cmd.Context(), in.store)
	if err != nil {
		return err
	}
	return printReport(in.cmd, map[string]any{"corrections": set}, report.CorrectionsText(set, "effort wrong --forget", time.Now()))
}

func forgetCorrection(in *inspection, id string) error {
	forgotten, err := correction.Forget(in.cmd.Context(), in.store, id)
	if errors.Is(err, correction.ErrUnknown) {
		return fmt.Errorf("%w: `effort wrong --list` has their ids", err)
	} else if err != nil {
		return err
	}
	return printReport(in.cmd, forgotten, report.ForgottenText(forgotten))
}

func correctLastTurn(in *inspection, args []string) error {
	deserved, err := level.Parse(args[0])
	if err != nil {
		return exitError{exitUsage, err}
	}
	ctx := in.cmd.Context()
	c, err := in.certain("turn to correct")
	if err != nil {
		return err
	}
	saved, err := slash.Correct(ctx, in.store, *c, deserved, in.conversations.Now)
	if err != nil {
		return err
	}
	return printReport(in.cmd, saved, fmt.Sprintf("%s\nConversation %s\n", saved.Text(), c))
}
