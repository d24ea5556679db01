// Package baseline keeps what a turn cost before `effort setup`, for reports to compare with.
package baseline

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"effort/internal/support/atomicfile"
)

// Baseline is the state of things when setup first changed them.
type Baseline struct {
	At time.Time `json:"at"`
	// Turns counts the typed turns in the last 30 days of the user's transcripts, and USD is their list price on the
	// models then in use, with their subagents and side requests. Both are zero where there was no history.
	Turns int     `json:"turns"`
	USD   float64 `json:"usd"`
}

// Path returns the file's place in a data folder.
func Path(dataDir string) string { return filepath.Join(dataDir, "baseline.json") }

// Save keeps b, unless there is a baseline already: a later audit would include the work done since.
func Save(dataDir string, b Baseline) error {
	if first, err := Load(dataDir); err == nil && first != nil {
		return nil
	}
	content, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return atomicfile.Write(Path(dataDir), append(content, '\n'))
}

// Remove forgets the baseline, if there is one.
func Remove(dataDir string) error {
	if err := os.Remove(Path(dataDir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Load returns nil if setup has not run.
func Load(dataDir string) (*Baseline, error) {
	content, err := os.ReadFile(Path(dataDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var b Baseline
	if err == nil {
		err = json.Unmarshal(content, &b)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", Path(dataDir), err)
	}
	return &b, nil
}
