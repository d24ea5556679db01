package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"effort/internal/config"
	"effort/internal/router/policy"
	"effort/internal/view/report"
)

func newGoalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "goal [save|balanced|quality]",
		Short: "Show or set whether picks only go lower (save), only higher (quality) or both (balanced)",
		Long: "Show the goal and where it comes from, or save one as the default.\n" +
			"Balanced raises by one level at most, and never above high.",
		Example:   "  effort goal save",
		ValidArgs: []string{string(policy.Save), string(policy.Balanced), string(policy.Quality)},
		Args:      cobra.MaximumNArgs(1),
	}
	return inspect(cmd, "the levels at the usual one of the conversation", func(in *inspection, args []string) (err error) {
		var result struct {
			report.Goal
			Origin config.Origin `json:"origin"`
			Saved  policy.Goal   `json:"saved,omitempty"`
		}
		var text strings.Builder
		current, err := in.meant()
		if err != nil && in.isNamed() {
			return err
		}
		if len(args) > 0 {
			if result.Saved, err = config.Choose(args[0], policy.Goals[:]...); err != nil {
				return exitError{exitUsage, err}
			}
			if err := in.save(config.Goal.Key, string(result.Saved)); err != nil {
				return err
			}
			fmt.Fprintf(&text, "Saved %s as the goal. Agents that are already running keep theirs.\n", result.Saved)
		}
		result.Goal, result.Origin = report.GoalOf(in.config, current), in.config.Origin(config.Goal.Key)
		if result.Saved != "" && result.Goal.Goal != result.Saved {
			fmt.Fprintf(&text, "%s overrides it here: remove that for the saved goal to count.\n", result.Origin)
		}
		fmt.Fprintf(&text, "Goal: %s (from %s).\n", result.Goal, result.Origin)
		return printReport(in.cmd, result, text.String())
	})
}
