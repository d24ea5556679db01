package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"effort/internal/client/install"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/router/policy"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

// installation is what install or uninstall did.
type installation struct {
	Client string `json:"client"`
	// Paths are the files and folders that were written or removed.
	Paths []string `json:"paths"`
	// Steps are those left to the user.
	Steps []string `json:"steps,omitempty"`
	text  string
}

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
	return forClient(cmd, func(client string) (installation, error) {
		cfg, err := loadConfig(cmd)
		if err != nil {
			return installation{}, err
		}
		done, err := installClient(client, *shell)
		done.text += fmt.Sprintf("Mode: %s.\n", report.DefaultModeOf(cfg))
		if config.Mode.Get(cfg) != policy.Enforce {
			done.text += "Switch on with `effort mode enforce`.\n"
		}
		return done, err
	})
}

func newUninstallCommand() *cobra.Command {
	return forClient(&cobra.Command{
		Use:   "uninstall CLIENT",
		Short: "Undo `effort install`",
		Long:  "Remove what `effort install` added. Effort's own config and records stay.",
	}, uninstallClient)
}

// forClient gives a verb its one argument and --json.
func forClient(cmd *cobra.Command, run func(client string) (installation, error)) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.ValidArgs, cmd.Args = launch.Names(), cobra.ArbitraryArgs
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usageErrorf("name one client: %s", spelling.Or(launch.Names()))
		}
		client, err := config.Choose(args[0], launch.Names()...)
		if err != nil {
			return exitError{exitUsage, err}
		}
		done, err := run(client)
		if err != nil {
			return err
		}
		if *asJSON {
			return report.WriteJSON(cmd.OutOrStdout(), done)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), done.text)
		return err
	}
	return cmd
}

func installClient(client, shellName string) (installation, error) {
	done := installation{Client: client}
	program, err := ownPath()
	if err != nil {
		return done, err
	}
	if client == "claude" {
		done.Paths = []string{install.ClaudePlugin(launch.ClaudeConfigDir())}
		done.text = fmt.Sprintf("Installed the plugin in %s. Claude Code is routed from its next start, in a terminal or an editor;\n"+
			"runs with -p or the SDK only with headless = true. `effort uninstall claude` removes it.\n", report.Clean(done.Paths[0]))
		return done, install.Claude(launch.ClaudeConfigDir(), program)
	}

	name := strings.TrimSuffix(filepath.Base(cmp.Or(shellName, os.Getenv("SHELL"), "none")), ".exe")
	shell, err := config.Choose(name, install.Shells...)
	const noFunction = "cannot write a function for the shell %.80q: give --shell bash, zsh or fish, or use `effort run %s`"
	switch {
	case err == nil:
		err = done.addFunction(shell, program)
	case shellName == "" && hasLauncher(client):
		done.leave("The terminal is not routed: effort "+noFunction+".", name, client)
		err = nil
	default:
		err = usageErrorf(noFunction, name, client)
	}
	if err == nil && hasLauncher(client) {
		err = done.addLaunchers(program)
	}
	return done, err
}

func (done *installation) addFunction(shell install.Shell, program string) error {
	home, err := homeDir()
	if err != nil {
		return err
	}
	done.Paths = []string{shell.StartupFile(home)}
	done.text = fmt.Sprintf("Added a %s function to %s. In new terminals, `%[1]s` goes through `effort run`.\n"+
		"`command %[1]s` starts it bare, and `effort uninstall %[1]s` removes the function.\n", done.Client, report.Clean(done.Paths[0]))
	return install.AddFunction(shell, done.Paths[0], done.Client, program)
}

func uninstallClient(client string) (installation, error) {
	done := installation{Client: client, Paths: []string{}}
	note := func(removed bool, what, path string) {
		if removed {
			done.Paths = append(done.Paths, path)
			done.text += fmt.Sprintf("Removed %s %s. Sessions that are open keep it.\n", what, report.Clean(path))
		}
	}
	if client == "claude" {
		removed, err := install.RemoveClaude(launch.ClaudeConfigDir())
		note(removed, "the plugin in", install.ClaudePlugin(launch.ClaudeConfigDir()))
		done.text = cmp.Or(done.text, "Nothing to remove.\n")
		if install.FromMarketplace(launch.ClaudeConfigDir()) {
			done.text += "A copy from the marketplace is still installed: `claude plugin uninstall effort@effort` removes it.\n"
		}
		return done, err
	}
	home, err := homeDir()
	if err != nil {
		return done, err
	}
	// One file that cannot be read must not keep the function in another.
	var faults []error
	for _, path := range install.StartupFiles(home) {
		removed, err := install.RemoveFunction(path, client)
		faults = append(faults, err)
		note(removed, "the function from", path)
	}
	if hasLauncher(client) {
		faults = append(faults, done.removeLaunchers())
	}
	if err := errors.Join(faults...); err != nil {
		return done, fmt.Errorf("%s%w", done.text, err)
	}
	done.text = cmp.Or(done.text, fmt.Sprintf("Nothing to remove: no startup file of bash, zsh or fish has a %s function of effort's.\n", client))
	return done, nil
}

func homeDir() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w: set it to your home folder", err)
	}
	return home, nil
}

// ownPath prefers the path in PATH, which is often a link that outlasts an upgrade.
func ownPath() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find effort's own path: %w: start it by its full path", err)
	}
	listed, _ := exec.LookPath("effort")
	runningInfo, _ := os.Stat(running)
	if listedInfo, err := os.Stat(listed); err == nil && filepath.IsAbs(listed) && os.SameFile(runningInfo, listedInfo) {
		return listed, nil
	}
	return running, nil
}
