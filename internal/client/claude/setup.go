package claude

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"effort/internal/client/install"
	"effort/internal/router/level"
	"effort/internal/support/settingsfile"
)

// grant edits the user's settings. A variable outranks each of them.
func grant(saved settingsfile.Document, wish install.Wish) (values []install.Value, byHand string) {
	var variable string
	switch {
	case wish.Level != level.Unset:
		variable, values = "CLAUDE_CODE_EFFORT_LEVEL", wish.Lower(saved, withEachModel(saved, "effortLevel")...)
	case wish.WindowTokens > 0:
		variable, values = "CLAUDE_CODE_AUTO_COMPACT_WINDOW", wish.Lower(saved, withEachModel(saved, "autoCompactWindow")...)
	default:
		// An hour is its only long lifetime.
		variable, values = "CLAUDE_CODE_PROMPT_CACHE_TTL", []install.Value{{Key: settingsfile.Key{"promptCacheTtl"}, Text: `"1h"`}}
	}
	if os.Getenv(variable) != "" || saved.Get(settingsfile.Key{"env", variable}) != "" {
		byHand = fmt.Sprintf("%s overrides that setting: remove it from your shell, or from env in %s.", variable, userSettings())
	}
	return values, byHand
}

// withEachModel returns a setting's general key, and then those under which the client's own commands save it.
func withEachModel(saved settingsfile.Document, name string) []settingsfile.Key {
	keys := []settingsfile.Key{{name}}
	for _, model := range slices.Sorted(maps.Keys(gjson.Parse(saved.Get(settingsfile.Key{"modelSettings"})).Map())) {
		keys = append(keys, settingsfile.Key{"modelSettings", model, name})
	}
	return keys
}
