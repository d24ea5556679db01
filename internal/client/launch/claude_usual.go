package launch

import (
	"cmp"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
)

// claudeUsual returns the level that the client will start at, or Unset if that is set by hand or not known.
func claudeUsual(run *Run, args claudeArgs, layers claudeLayers) level.Level {
	if layers.getenv("CLAUDE_CODE_EFFORT_LEVEL") != "" || args.value("--effort") != "" {
		return level.Unset
	}
	model := catalog.Unalias(cmp.Or(args.value("--model"), layers.getenv("ANTHROPIC_MODEL"), layers.text("model")))
	if model == "" || model == "default" {
		model = catalog.DefaultModel("claude")
	}
	if saved := cmp.Or(layers.text("modelSettings", model, "effortLevel"), layers.text("effortLevel")); saved != "" {
		return level.FromWire(saved)
	}
	return run.App.Settings().Catalog.Lookup(model, time.Now()).DefaultIn("claude")
}
