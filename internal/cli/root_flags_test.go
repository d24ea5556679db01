package cli

import (
	"strings"
	"testing"

	"effort/internal/config"
)

func TestAYesOrNoFlagWorksBareAndWithAWord(t *testing.T) {
	for _, info := range config.All() {
		if info.Arg != config.BoolArg {
			continue
		}
		for typed, want := range map[string]string{
			"run ? --check X claude":        "true|claude",
			"run ? claude ? off":            "true|claude ? off",
			"run ? on claude":               "on|claude",
			"run --check off ? NO claude":   "NO|claude",
			"run ?=false claude":            "false|claude",
			"? 0 run claude":                "0|claude",
			"run --check ? ? yes -- claude": "yes|claude",
			"pick commit ?":                 "true|commit",
			"pick ? --json yes":             "true|yes",
			"pick ? off -- ? on":            "off|? on",
		} {
			flag, root := strings.NewReplacer("?", "--"+info.Flag()), newRoot()
			cmd, args, err := root.Find(joinYesOrNo(root, strings.Fields(flag.Replace(typed))))
			if err != nil || cmd.ParseFlags(args) != nil {
				t.Fatalf("%s does not parse", flag.Replace(typed))
			}
			in, _ := configInput(cmd)
			if got := strings.Join(in.Flags[info.Key], ",") + "|" + strings.Join(cmd.Flags().Args(), " "); got != flag.Replace(want) {
				t.Errorf("%s gave %s", flag.Replace(typed), got)
			}
		}
	}
}
