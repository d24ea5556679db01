package cli

import (
	"time"

	"github.com/spf13/cobra"

	"effort/internal/client/known"
	"effort/internal/view/doctor"
)

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the setup, and say how to fix what is wrong",
		Long: "Check the settings, the clients in PATH, whether Claude Code can load mods, the store, the classifier and the catalog.\n" +
			"The exit code is 1 when there is a problem. A warning is not one, and neither is a client that is not installed.",
		Args: cobra.NoArgs,
	}
	ask := cmd.Flags().Bool("ask", false, "also send a classifier service one fixed test prompt")
	cmd.RunE = func(*cobra.Command, []string) error {
		settings, err := configInput(cmd)
		if err != nil {
			return err
		}
		checkup := doctor.Examine(cmd.Context(), doctor.Input{
			Version: currentVersion(), Settings: settings, Clients: known.Clients, Ask: *ask, Now: time.Now(), Patience: 10 * time.Second,
		})
		if err := printReport(cmd, checkup, checkup.Text()); err != nil || checkup.Problems == 0 {
			return err
		}
		return exitError{code: exitFailure}
	}
	return withJSON(cmd)
}
