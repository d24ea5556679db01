package launch

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"effort/internal/level"
)

// claudeAliases are the models behind Claude Code's short names. It starts each of them at medium.
var claudeAliases = map[string]string{
	"default": "claude-opus-5-5", "opus": "claude-opus-5-5", "sonnet": "claude-sonnet-5-5",
	"fable": "claude-fable-5-2", "haiku": "claude-haiku-5-5",
}

// claudeUsual returns the level that the client will start at, or Unset if that is set by hand or not known.
func claudeUsual(run *Run, args claudeArgs, layers claudeLayers) level.Level {
	if layers.getenv("CLAUDE_CODE_EFFORT_LEVEL") != "" || args.value("--effort") != "" {
		return level.Unset
	}
	model := cmp.Or(args.value("--model"), layers.getenv("ANTHROPIC_MODEL"), layers.text("model"), "default")
	model = strings.TrimSuffix(strings.ToLower(model), "[1m]")
	model = cmp.Or(claudeAliases[model], model)
	if saved := cmp.Or(layers.text("modelSettings", model, "effortLevel"), layers.text("effortLevel")); saved != "" {
		return level.FromWire(saved)
	}
	if slices.Contains(slices.Collect(maps.Values(claudeAliases)), model) {
		return level.Medium
	}
	return run.App.Settings().Catalog.Lookup(model, time.Now()).Default
}
