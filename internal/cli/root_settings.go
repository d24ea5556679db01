package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"effort/internal/client/known"
	"effort/internal/config"
)

// settingFlag only collects text. The config package reads it, as it does the file and the variables.
type settingFlag struct {
	config.Info
	given []string
}

func (f *settingFlag) Set(text string) error {
	f.given = append(f.given, text)
	return nil
}

func (f *settingFlag) String() string { return f.Default }

func (f *settingFlag) Type() string { return f.Arg }

// addSettingFlags leaves a name alone that the command uses for a flag of its own.
func addSettingFlags(cmd *cobra.Command) {
	flags, name := cmd.Flags(), strings.TrimPrefix(cmd.CommandPath(), "effort ")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(strings.ToLower(name), "_", "-"))
	})
	for _, info := range config.All() {
		if !info.FileOnly() && flags.Lookup(info.Flag()) == nil {
			flag := flags.VarPF(&settingFlag{Info: info}, info.Flag(), "", info.Help)
			flag.Hidden = !slices.Contains(info.ShownBy, name)
			if info.Arg == config.BoolArg {
				flag.NoOptDefVal = "true"
			}
		}
	}
}

// trustedSettings annotates a command that no client starts with the keys for config.Input.Trusted.
const trustedSettings = "trusted settings"

// loadConfig returns the settings in force for a command, and tells the user of anything ignored.
// A client's command line, if given, brings in the policy that the client's own settings hold.
func loadConfig(cmd *cobra.Command, line ...string) (*config.Config, error) {
	in, err := configInput(cmd)
	if err != nil {
		return nil, err
	}
	if len(line) > 0 {
		if c, _ := known.Find(line[0]); c.Variables != nil {
			in.Client = c.Variables(line[1:])
		}
	}
	in.Trusted = strings.Fields(cmd.Annotations[trustedSettings])
	cfg, err := config.Load(in)
	if err != nil {
		return nil, err
	}
	notify(cmd.ErrOrStderr(), cfg.Warnings...)
	return cfg, nil
}

// spanProjects names the commands that work for every project at once, so the one that they start in has no say.
var spanProjects = []string{"serve", "audit", "setup", "install", "ui"}

func configInput(cmd *cobra.Command) (config.Input, error) {
	paths, err := config.FindPaths()
	in := config.Input{Paths: paths, Environ: os.Environ(), Flags: map[string][]string{}}
	if !slices.Contains(spanProjects, cmd.Name()) {
		in.Dir, _ = os.Getwd() // Without one there is no project.
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if setting, is := flag.Value.(*settingFlag); is {
			in.Flags[setting.Key] = setting.given
		}
	})
	return in, err
}
