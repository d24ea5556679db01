package codex

import (
	"fmt"
	"path/filepath"

	"effort/internal/client/install"
	"effort/internal/router/level"
	"effort/internal/support/settingsfile"
)

func userConfig() string { return filepath.Join(configDir(), "config.toml") }

func grant(saved settingsfile.Document, wish install.Wish) (values []install.Value, byHand string) {
	key := "model_auto_compact_token_limit"
	switch {
	case wish.LifetimeSeconds > 0:
		return nil, "Codex has no setting for the cache's lifetime."
	case wish.Level != level.Unset:
		key = effortKey
	}
	if profile := saved.Get(settingsfile.Key{"profile"}); profile != "" {
		byHand = fmt.Sprintf("If Codex's profile %s sets %s, change it there too.", profile, key)
	}
	return wish.Lower(saved, settingsfile.Key{key}), byHand
}
