package install

import (
	"strconv"
	"strings"

	"effort/internal/router/level"
	"effort/internal/support/settingsfile"
)

// Wish is what `effort setup` wants of a client's own settings. One field is set.
type Wish struct {
	// Level is the highest that the usual level should be.
	Level level.Level
	// LifetimeSeconds is the cache's.
	LifetimeSeconds int
	// WindowTokens is the largest that the context should grow before it is compacted.
	WindowTokens int
}

// Value is one setting, as its file writes it.
type Value struct {
	Key  settingsfile.Key
	Text string
}

// Settings says how a client's own settings grant a wish. The zero value is for a client whose settings we never edit.
type Settings struct {
	// File returns the path of the user's settings.
	File func() string
	// Grant returns the values to set, which are none if the wish holds already, and anything left for the user to do.
	Grant func(saved settingsfile.Document, wish Wish) (values []Value, byHand string)
}

// Lower brings those of the keys that are above the wish down to it. If none of them is set, it sets the first.
// It never raises a level or widens a window that the user has saved.
func (w Wish) Lower(saved settingsfile.Document, keys ...settingsfile.Key) (values []Value) {
	want, anySet := strconv.Itoa(w.WindowTokens), false
	if w.Level != level.Unset {
		want = strconv.Quote(w.Level.String())
	}
	for _, key := range keys {
		text := saved.Get(key)
		if text == "" {
			continue
		}
		anySet = true
		if !w.holdsFor(strings.Trim(text, `"'`)) {
			values = append(values, Value{key, want})
		}
	}
	if !anySet {
		return []Value{{keys[0], want}}
	}
	return values
}

func (w Wish) holdsFor(saved string) bool {
	if w.Level != level.Unset {
		return level.FromWire(saved) <= w.Level
	}
	tokens, err := strconv.ParseInt(saved, 0, 64)
	return err == nil && tokens <= int64(w.WindowTokens)
}
