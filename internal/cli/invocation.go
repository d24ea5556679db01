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
	asJSON bool
}

// withConfig gives a command --json, and runs it with the settings in force.
func withConfig(cmd *cobra.Command, run func(in invocation, args []string) error) *cobra.Command {
	in := invocation{cmd: cmd}
	cmd.Flags().BoolVar(&in.asJSON, "json", false, "print JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		if in.config, err = loadConfig(cmd); err != nil {
			return err
		}
		return run(in, args)
	}
	return cmd
}

// print writes a report in the form that was asked for.
func (in invocation) print(data any, text string) error {
	return printReport(in.cmd, in.asJSON, data, text)
}

func printReport(cmd *cobra.Command, asJSON bool, data any, text string) error {
	if asJSON {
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
