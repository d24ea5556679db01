package cli

import (
	"io"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/config"
	"effort/internal/view/report"
)

// invocation is a run of a command that reads the settings and can print JSON.
type invocation struct {
	cmd    *cobra.Command
	config *config.Config
}

// withJSON gives a command --json.
func withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("json", false, "print JSON")
	return cmd
}

func wantsJSON(cmd *cobra.Command) bool { return cmd.Flag("json").Value.String() == "true" }

// withConfig gives a command --json, and runs it with the settings in force.
func withConfig(cmd *cobra.Command, run func(in invocation, args []string) error) *cobra.Command {
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		cfg, err := loadConfig(cmd)
		if err != nil {
			return err
		}
		return run(invocation{cmd, cfg}, args)
	}
	return withJSON(cmd)
}

// printReport writes a report in the form that was asked for.
func printReport(cmd *cobra.Command, data any, text string) error {
	if wantsJSON(cmd) {
		return report.WriteJSON(cmd.OutOrStdout(), data)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}

const sinceHelp = "count from `WHEN`: an age such as 2h or 30d, or a date"

// since reads --since, which the command must have.
func (in invocation) since(now time.Time) (time.Time, error) {
	since, err := report.ParseSince(in.cmd.Flag("since").Value.String(), now)
	if err != nil {
		return since, usageErrorf("--since: %w", err)
	}
	return since, nil
}
