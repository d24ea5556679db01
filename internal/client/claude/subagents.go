package claude

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

// markNamed returns what notes on a subagent's step that the user's settings or definitions name its level or model.
func markNamed(args launch.Args) func(*step.Step) {
	return func(st *step.Step) {
		launch.MarkNamed(st, func() []launch.Definition { return readDefinitions(args, st.Dir) })
	}
}

func readDefinitions(args launch.Args, dir string) []launch.Definition {
	layers := readLayers(args)
	all := []launch.Definition{{
		Level: level.FromWire(strings.ToLower(layers.getenv("CLAUDE_CODE_SUBAGENT_EFFORT"))),
		Model: layers.getenv("CLAUDE_CODE_SUBAGENT_MODEL"),
	}}
	for name, given := range gjson.Parse(args.Value("--agents")).Map() {
		all = append(all, launch.Definition{Type: name, Level: level.FromWire(given.Get("effort").Str), Model: given.Get("model").Str})
	}

	// An installed plugin lies under its marketplace, its name and its version.
	plugins := filepath.Join(configDir(), "plugins", "cache")
	folders, _ := filepath.Glob(filepath.Join(plugins, "*", "*", "*", "agents"))
	folders = append(folders, filepath.Join(configDir(), "agents"))
	if plugin := args.Value("--plugin-dir"); plugin != "" {
		folders = append(folders, filepath.Join(plugin, "agents"))
	}
	for _, ancestor := range launch.Ancestors(dir) {
		folders = append(folders, filepath.Join(ancestor, ".claude", "agents"))
	}
	return append(all, launch.ReadDefinitions("effort", folders...)...)
}
