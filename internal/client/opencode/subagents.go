package opencode

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
	"effort/internal/router/level"
)

// subagents returns the definitions of all agents but those that only a user starts.
func (c localConfig) subagents() (all []launch.Definition) {
	for _, layer := range c.settings {
		for _, table := range []string{"agent", "agents"} {
			for name := range layer.Get(table).Map() {
				path := table + "." + gjson.Escape(name)
				model, variant := c.selection(path + ".model")
				named := level.FromWire(variant).Or(level.FromWire(c.text(path + ".variant"))).Or(level.FromWire(c.text(path + ".reasoningEffort")))
				if c.text(path+".mode") != "primary" {
					all = append(all, launch.Definition{Type: name, Level: named, Model: model})
				}
			}
		}
	}
	var folders []string
	for _, dir := range c.folders {
		folders = append(folders, filepath.Join(dir, "agent"), filepath.Join(dir, "agents"))
	}
	all = append(all, launch.ReadDefinitions("variant", folders...)...)
	return slices.DeleteFunc(all, func(d launch.Definition) bool { return d.Type == "build" || d.Type == "plan" })
}
