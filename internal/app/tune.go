package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"effort/internal/classify/embedded"
	"effort/internal/classify/eval"
	"effort/internal/config"
	"effort/internal/store"
	"effort/internal/support/atomicfile"
)

// Labels are the user's sampled turns, and the labels that "effort wrong" gave.
type Labels struct {
	// Path is the file that holds Cases.
	Path        string
	Cases       eval.Set
	Corrections []store.Label
}

// LoadLabels reads both kinds.
func LoadLabels(ctx context.Context, cfg *config.Config) (labels Labels, err error) {
	labels.Path = filepath.Join(cfg.Paths.Data, "eval.jsonl")
	if labels.Cases, err = eval.Load(labels.Path); err != nil {
		return labels, err
	}
	stored := OpenStore(cfg, store.Options{Inspect: true})
	defer stored.Close()
	labels.Corrections, err = stored.Labels(ctx)
	return labels, err
}

// Labelled returns every turn that has a label.
func (l Labels) Labelled() eval.Set { return l.Cases.Labelled(l.Corrections) }

// ErrTooFewLabels is wrapped by the error of a tuning that had too little to learn from.
var ErrTooFewLabels = errors.New("add some with `effort eval sample` and `effort eval label`")

// Tune adapts the embedded classifier to the labels, and keeps the result if it is better.
func Tune(cfg *config.Config, labels Labels) (eval.Tuning, error) {
	tuned, tuning, err := eval.Tune(embedded.New().Model(), labels.Labelled())
	if err != nil {
		return tuning, fmt.Errorf("%w: %w", err, ErrTooFewLabels)
	}
	if !tuning.Better {
		return tuning, nil
	}
	return tuning, atomicfile.Write(embedded.TunedPath(cfg.Paths.Data), tuned)
}

// ResetTuning removes the tuned weights of every release, so that none is redone.
func ResetTuning(cfg *config.Config) error {
	var errs []error
	for _, path := range tuningFiles(cfg) {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func tuningFiles(cfg *config.Config) (paths []string) {
	entries, _ := os.ReadDir(cfg.Paths.Data) // a folder that cannot be listed has none
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "tuned-") {
			paths = append(paths, filepath.Join(cfg.Paths.Data, entry.Name()))
		}
	}
	return paths
}

// retunedPath names the empty file which says that tuning was redone for the shipped weights, whatever came of it.
func retunedPath(cfg *config.Config) string { return embedded.TunedPath(cfg.Paths.Data) + ".redone" }

// RetuneDue reports whether the user tuned another release's weights, and that has not been redone for this one's.
func RetuneDue(cfg *config.Config) bool {
	paths := tuningFiles(cfg)
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".bin") }) &&
		!slices.Contains(paths, embedded.TunedPath(cfg.Paths.Data)) && !slices.Contains(paths, retunedPath(cfg))
}

// Retune tunes again if that is due, in one process at a time. It takes seconds. After an error it is still due.
func Retune(ctx context.Context, cfg *config.Config) error {
	unlock, err := lockedfile.MutexAt(filepath.Join(cfg.Paths.Data, "tuning.lock")).Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if !RetuneDue(cfg) {
		return nil
	}
	labels, err := LoadLabels(ctx, cfg)
	if err != nil {
		return err
	}
	if _, err := Tune(cfg, labels); err != nil && !errors.Is(err, ErrTooFewLabels) {
		return err
	}
	return os.WriteFile(retunedPath(cfg), nil, 0o600)
}

// retuneLater starts a Retune that is due, and uses the shipped weights until it ends. A process that exits first
// leaves it to the next. The labels are those that "effort eval tune" reads, never those of a gateway's user.
func (a *App) retuneLater() {
	cfg := a.Config()
	if !RetuneDue(cfg) {
		return
	}
	go func() {
		if err := Retune(context.Background(), cfg); err != nil {
			a.Log.Warn("tuning was not redone for the new classifier", "error", err)
			return
		}
		// If a reload comes between, it finds the new weights by itself.
		before := a.current.Load()
		a.current.CompareAndSwap(before, a.load(before.config))
	}()
}
