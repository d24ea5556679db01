package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"effort/internal/app"
	"effort/internal/catalog"
	"effort/internal/config"
	"effort/internal/store"
	"effort/internal/view/report"
)

const (
	day = 24 * time.Hour
	// Providers add models and change prices several times in this span.
	catalogLifetime = 90 * day
)

// checkStores covers each user of a gateway, unless the settings name one. What they have in common is said once.
func checkStores(ctx context.Context, cfg *config.Config, in Input) (findings []Finding) {
	users := config.Users(cfg)
	if user := config.User.Get(cfg); user != "" || users == nil {
		users = []string{user}
	}
	for _, user := range users {
		for _, finding := range checkStore(ctx, cfg, user, in) {
			if !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
			if finding.State == Problem {
				// The stores share a disk or a server, and each would be waited for.
				return findings
			}
		}
	}
	return findings
}

func checkStore(ctx context.Context, cfg *config.Config, user string, in Input) []Finding {
	ctx, cancel := context.WithTimeout(ctx, in.Patience)
	defer cancel()
	s := app.OpenStore(cfg, store.Options{Inspect: true, User: user})
	defer s.Close()
	err := s.Check(ctx)
	if errors.Is(err, store.ErrAbsent) && store.IsServer(s.Path()) {
		return []Finding{{Topic: "store", State: OK, Detail: s.Path() + " (the first run creates its tables)"}}
	} else if errors.Is(err, store.ErrAbsent) {
		return []Finding{checkCreatable(s.Path())}
	}
	var used []string
	if err == nil {
		used, err = report.ModelsUsed(ctx, s, in.Now)
	}
	if err != nil {
		return []Finding{explained("store", Problem, err.Error())}
	}
	return slices.Concat(checkLastCall(ctx, cfg, s, in), []Finding{{Topic: "store", State: OK, Detail: s.Path()}}, checkModels(cfg, used, in.Now), checkUnrouted(ctx, s, in.Now))
}

// checkCreatable tries a write in the nearest folder that exists, and leaves nothing behind.
func checkCreatable(path string) Finding {
	dir := filepath.Dir(path)
	for _, err := os.Lstat(dir); err != nil && dir != filepath.Dir(dir); _, err = os.Lstat(dir) {
		dir = filepath.Dir(dir)
	}
	probe, err := os.MkdirTemp(dir, ".effort-doctor")
	if err != nil {
		return Finding{"store", Problem, fmt.Sprintf("%s cannot be created: %v", path, errors.Unwrap(err)), "set EFFORT_HOME to a folder that you can write"}
	}
	_ = os.Remove(probe)
	return Finding{Topic: "store", State: OK, Detail: path + " (the first run creates it)"}
}

func checkModels(cfg *config.Config, used []string, now time.Time) (findings []Finding) {
	for _, model := range used {
		switch found := cfg.Catalog().Lookup(model, now); {
		case found.AssumedFrom != "":
			findings = append(findings, Finding{Topic: "models", State: OK, Detail: fmt.Sprintf(
				"%q is assumed to be like %s; `effort models update` may bring its own prices", model, found.AssumedFrom)})
		case !found.Known:
			findings = append(findings, Finding{
				"models", Warning, fmt.Sprintf("the catalog lacks %q and its line, so it is never raised, and gets only levels that your client has sent it", model),
				fmt.Sprintf("run `effort models update`, or add [models.%q] with like = \"A-KNOWN-MODEL\" to %s", model, cfg.Paths.Config),
			})
		}
	}
	return findings
}

func checkCatalog(paths config.Paths, now time.Time) Finding {
	// An update that cannot be read is among the findings on the settings.
	update, _ := config.ReadModelUpdate(paths)
	date := catalog.Date()
	if update.Date.After(date) {
		date = update.Date
	}
	age := max(0, now.Sub(date))
	detail := fmt.Sprintf("the levels and prices of %d models, as of %s", len(catalog.Builtin().WithUpdate(update).IDs()), date.Format(time.DateOnly))
	if age > catalogLifetime {
		return Finding{"catalog", Warning, fmt.Sprintf("%s, are %d days old", detail, age/day), "run `effort models update`, or upgrade effort"}
	}
	return Finding{Topic: "catalog", State: OK, Detail: detail}
}
