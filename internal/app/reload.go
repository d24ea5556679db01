package app

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"effort/internal/config"
)

// AskForReload makes every process that uses these paths read its config again before its next request.
// Saving the file is not enough: a running agent keeps its settings until the user says otherwise.
func AskForReload(paths config.Paths) error {
	err := os.MkdirAll(paths.Data, 0o700)
	if err == nil {
		err = os.WriteFile(reloadStamp(paths), []byte(time.Now().Format(time.RFC3339Nano)+"\n"), 0o600)
	}
	if err != nil {
		return fmt.Errorf("%w: make that folder writable, or restart the agent", err)
	}
	time.Sleep(lookLasts)
	return nil
}

// lookLasts is how long a process relies on its last look at the stamp. Whoever asks for a reload waits that out.
const lookLasts = 50 * time.Millisecond

func reloadStamp(paths config.Paths) string { return filepath.Join(paths.Data, "reload") }

// reloadAsked returns when a reload was last asked for, or zero.
func reloadAsked(paths config.Paths) int64 {
	stamp, err := os.Stat(reloadStamp(paths))
	if err != nil {
		return 0
	}
	return stamp.ModTime().UnixNano()
}

// inForce returns the settings, after any reload that has been asked for since the last call.
func (a *App) inForce() *loaded {
	now := time.Now()
	if last := a.looked.Load(); last != nil && now.Sub(*last) < lookLasts {
		return a.current.Load()
	}
	defer a.looked.Store(new(now))
	asked := reloadAsked(a.current.Load().config.Paths)
	if a.reloaded.Swap(asked) != asked && asked != 0 {
		if err := a.Reload(); err != nil {
			a.notify("", fmt.Sprintf("the config was not reloaded, and the old one stays in force: %v", err))
		}
	}
	return a.current.Load()
}
