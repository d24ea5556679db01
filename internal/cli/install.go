package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"effort/internal/client"
	"effort/internal/client/install"
	"effort/internal/client/known"
	"effort/internal/config"
	"effort/internal/router/policy"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

func newInstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install CLIENT",
		Short: "Route a client in every conversation, without `effort run`",
		Long: "Claude Code gets a plugin among your skills, and none of its settings is edited. Any other client gets a\n" +
			"shell function that goes through `effort run`. Codex also gets a launcher for its app and its editor extension,\n" +
			"and each editor that has the extension is pointed at it. Run it again after upgrading or moving effort.",
		Example: "  effort install claude\n  effort install codex --shell zsh",
	}
	shell := cmd.Flags().String("shell", "", "the `SHELL` that gets the function: bash, zsh or fish (default: $SHELL)")
	return forClient(cmd, func(c client.Client) (*install.Result, error) {
		cfg, err := loadConfig(cmd)
		if err != nil {
			return nil, err
		}
		done, err := c.Install.Install(c.Name, *shell)
		if errors.Is(err, install.ErrShell) {
			return nil, exitError{exitUsage, err}
		}
		done.Text += fmt.Sprintf("Mode: %s.\n", report.DefaultModeOf(cfg))
		if config.Mode.Get(cfg) != policy.Enforce {
			done.Text += "Switch on with `effort mode enforce`.\n"
		}
		return done, err
	})
}

func newUninstallCommand() *cobra.Command {
	return forClient(&cobra.Command{
		Use:   "uninstall CLIENT",
		Short: "Undo `effort install`",
		Long:  "Remove what `effort install` added. Effort's own config and records stay.",
	}, func(c client.Client) (*install.Result, error) { return c.Install.Uninstall(c.Name) })
}

// forClient gives a command its one argument and --json.
func forClient(cmd *cobra.Command, run func(client.Client) (*install.Result, error)) *cobra.Command {
	cmd.ValidArgs, cmd.Args = known.Names(), cobra.ArbitraryArgs
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usageErrorf("name one client: %s", spelling.Or(known.Names()))
		}
		name, err := config.Choose(args[0], known.Names()...)
		if err != nil {
			return exitError{exitUsage, err}
		}
		c, _ := known.Find(name)
		done, err := run(c)
		if err != nil {
			return err
		}
		return printReport(cmd, done, done.Text)
	}
	return withJSON(cmd)
}
