package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"effort/internal/config"
)

// Settings is the settings in force.
type Settings struct {
	Paths    config.Paths    `json:"paths"`
	Settings []config.Listed `json:"settings"`

	only *config.Info
}

// Only narrows the report to one setting, which the text then explains.
func (s Settings) Only(info config.Info) Settings {
	s.only = &info
	s.Settings = slices.DeleteFunc(slices.Clone(s.Settings), func(row config.Listed) bool {
		key, _, _ := strings.Cut(row.Key, ".")
		return key != info.Key
	})
	return s
}

// Text lists what the user has set, and then the defaults: all of them, or only the mode and the goal.
func (s Settings) Text(all bool) string {
	rows := [][]string{{"SETTING", "VALUE", "FROM"}}
	for _, wantDefault := range []bool{false, true} {
		for _, row := range s.Settings {
			isDefault := row.Origin.Source == config.FromDefault
			if isDefault == wantDefault && (all || !isDefault || row.Key == config.Mode.Key || row.Key == config.Goal.Key) {
				rows = append(rows, []string{row.Key, cmp.Or(row.Value, "-"), row.Origin.String()})
			}
		}
	}
	return aligned(rows) + "\n" + render(s.footnotes())
}

func (s Settings) footnotes() []Line {
	info := s.only
	if info == nil {
		return []Line{
			{"Config file", s.Paths.Config}, {"", `to change a setting, write a line there such as goal = "save"`}, {"Data folder", s.Paths.Data},
			{"More", "`effort config --all` lists every setting, and `effort config KEY` explains one"},
		}
	}
	lines := labelled("Meaning", info.Help)
	if choices := info.Choices(); choices != nil {
		lines = append(lines, Line{"Takes", strings.Join(choices, ", ")})
	}
	ways := []string{fmt.Sprintf("%s in %s", info.Key, s.Paths.Config)}
	if !info.FileOnly() {
		if info.Scope != config.UserOnly || info.Harmless != nil {
			ways = append(ways, info.Variable()+"="+info.Arg)
		}
		ways = append(ways, "--"+info.Flag()+" "+info.Arg)
	}
	return append(lines, labelled("Set with", ways...)...)
}
