package pi

import (
	"cmp"
	"os"
	"path/filepath"

	"effort/internal/client/install"
	"effort/internal/client/launch"
	"effort/internal/support/settingsfile"
)

func settingsPath() string {
	return filepath.Join(cmp.Or(os.Getenv("PI_CODING_AGENT_DIR"), launch.InHome(".pi", "agent")), "settings.json")
}

func grant(saved settingsfile.Document, wish install.Wish) (values []install.Value, byHand string) {
	switch {
	case wish.LifetimeSeconds > 0:
		return nil, "For pi, set PI_CACHE_RETENTION=long in your shell."
	case wish.WindowTokens > 0:
		return nil, "For pi, raise compaction.reserveTokens in " + settingsPath() + "."
	}
	return wish.Lower(saved, settingsfile.Key{"defaultThinkingLevel"}), ""
}
