package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"effort/internal/config"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

func newConfigCommand() *cobra.Command {
	var keys []string
	for _, info := range config.All() {
		keys = append(keys, info.Key)
	}
	cmd := &cobra.Command{
		Use:   "config [KEY]",
		Short: "Show the settings in force, and where each came from",
		Long: "Show the mode, the goal and whatever else you have set, and where each came from. With KEY, explain that one and how to set it.\n" +
			"Each is a key in config.toml, a variable and a flag of every command. Keys, tokens and passwords are never shown.",
		Example:   "  effort config\n  effort config --all\n  effort config shift_budget",
		ValidArgs: keys,
	}
	all := cmd.Flags().Bool("all", false, "also list the settings that you have left at their defaults")
	return withConfig(cmd, func(in invocation, args []string) error {
		if len(args) > 1 || len(args) == 1 && strings.Contains(args[0], "=") {
			return usageErrorf("this command only shows settings: to change one, write a line such as goal = \"save\" in %s", in.config.Paths.Config)
		}
		settings := report.Settings{Paths: in.config.Paths, Settings: in.config.List()}
		if len(args) == 1 {
			key, err := config.Choose(args[0], keys...)
			if err != nil {
				if nearest, found := spelling.Nearest(args[0], keys); found {
					return usageErrorf("unknown setting %.80q: did you mean %s?", args[0], nearest)
				}
				return usageErrorf("unknown setting %.80q: `effort config --all` lists them", args[0])
			}
			settings = settings.Only(config.All()[slices.Index(keys, key)])
		}
		return printReport(in.cmd, settings, settings.Text(*all || len(args) == 1))
	})
}
