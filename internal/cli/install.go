package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"effort/internal/client"
	"effort/internal/client/install"
	"effort/internal/client/known"
	"effort/internal/config"
	"effort/internal/router/policy"
	"effort/internal/setup"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

const shellHelp = "the `SHELL` that gets a client's function: bash, zsh or fish (default: $SHELL)"

func newInstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install CLIENT",
		Short: "Route a client in every conversation, without `effort run`",
		Long: "Claude Code gets a plugin among your skills, and none of its settings is edited. Any other client gets a\n" +
			"shell function that goes through `effort run`. Codex also gets a launcher for its app and its editor extension,\n" +
			"and each editor that has the extension is pointed at it. Run it again after upgrading or moving effort.",
		Example: "  effort install claude\n  effort install codex --shell zsh",
	}
	shell := cmd.Flags().String("shell", "", shellHelp)
	cmd.ValidArgs, cmd.Args = known.Names(), cobra.ArbitraryArgs
	return withConfig(cmd, func(in invocation, args []string) error {
		c, err := oneClient(args)
		if err != nil {
			return err
		}
		done, err := c.Install.Install(c.Name, *shell)
		if errors.Is(err, install.ErrShell) {
			return exitError{exitUsage, err}
		} else if err != nil {
			return err
		}
		done.Text += fmt.Sprintf("Mode: %s.\n", report.DefaultModeOf(in.config))
		if config.Mode.Get(in.config) != policy.Enforce {
			done.Text += "To have picks sent, use `effort mode enforce`.\n"
		}
		return printReport(cmd, done, done.Text)
	})
}

func newUninstallCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "uninstall [CLIENT]",
		Short: "Undo `effort setup` and `effort install`",
		Long: "Remove what `effort setup` and `effort install` added, for one client or for all. Each setting that setup changed\n" +
			"gets its old value back, unless you have changed it since. Effort's records stay.",
		ValidArgs: known.Names(),
		Args:      cobra.ArbitraryArgs,
		RunE:      runUninstall,
	})
}

// runUninstall does not load the config, so a mistake there cannot keep anyone from leaving.
func runUninstall(cmd *cobra.Command, args []string) error {
	done, clients := &install.Result{Paths: []string{}}, known.Clients
	if len(args) > 0 {
		c, err := oneClient(args)
		if err != nil {
			return err
		}
		done.Client, clients = c.Name, []client.Client{c}
	}
	var failures []string
	note := func(err error) {
		if err != nil && !slices.Contains(failures, err.Error()) {
			failures = append(failures, err.Error())
		}
	}
	for _, c := range clients {
		note(c.Install.Uninstall(c.Name, done))
	}
	paths, err := config.FindPaths()
	if err == nil {
		err = setup.Undo(paths, done, done.Client)
	}
	if note(err); len(failures) > 0 {
		return errors.New(done.Text + strings.Join(failures, "\n"))
	}
	return printReport(cmd, done, cmp.Or(done.Text, "Nothing to remove.\n"))
}

func oneClient(args []string) (client.Client, error) {
	if len(args) != 1 {
		return client.Client{}, usageErrorf("name one client: %s", spelling.Or(known.Names()))
	}
	name, err := config.Choose(args[0], known.Names()...)
	if err != nil {
		return client.Client{}, exitError{exitUsage, err}
	}
	return known.Find(name)
}
