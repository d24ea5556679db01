package claude

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"effort/internal/catalog"
	"effort/internal/client/install"
	"effort/internal/router/level"
	"effort/internal/support/settingsfile"
)

// grant edits the user's settings. A variable outranks each of them.
func grant(saved settingsfile.Document, wish install.Wish) (values []install.Value, byHand string) {
	var variable string
	switch {
	case wish.Level != level.Unset:
		variable, values = "CLAUDE_CODE_EFFORT_LEVEL", lowerLevel(saved, wish)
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

// lowerLevel also saves the level for the model in use, since current models ignore the general key in the user's
// settings. It leaves that out where it would raise a model that the user has left at its default.
func lowerLevel(saved settingsfile.Document, wish install.Wish) []install.Value {
	keys := withEachModel(saved, "effortLevel")
	values := wish.Lower(saved, keys...)
	model := modelInUse(cmp.Or(os.Getenv("ANTHROPIC_MODEL"), gjson.Parse(saved.Get(settingsfile.Key{"model"})).Str))
	own := settingsfile.Key{"modelSettings", model, "effortLevel"}
	isGeneral := len(values) > 0 && slices.Equal(values[0].Key, keys[0])
	if saved.Get(own) == "" && (isGeneral || catalog.Builtin().Lookup(model, time.Now()).DefaultIn("claude") > wish.Level) {
		values = append(values, wish.Lower(saved, own)...)
	}
	return values
}

// withEachModel returns a setting's general key, and then those under which the client's own commands save it.
func withEachModel(saved settingsfile.Document, name string) []settingsfile.Key {
	keys := []settingsfile.Key{{name}}
	for _, model := range slices.Sorted(maps.Keys(gjson.Parse(saved.Get(settingsfile.Key{"modelSettings"})).Map())) {
		keys = append(keys, settingsfile.Key{"modelSettings", model, name})
	}
	return keys
}
