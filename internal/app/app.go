// Package app wires the settings, the catalog, the classifier, the store and the router into one value.
package app

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"effort/internal/classify"
	"effort/internal/classify/model"
	"effort/internal/client/habit"
	"effort/internal/config"
	"effort/internal/correction"
	"effort/internal/router"
	"effort/internal/solve/followup"
	"effort/internal/store"
	"effort/internal/support/logs"
	"effort/internal/support/redact"
)

// lastAnswerWait is how long an exit waits for a classifier service's answers that no request waited for.
const lastAnswerWait = 2 * time.Second

// App is everything that a door needs in order to route. It is safe for concurrent use.
type App struct {
	Router *router.Router
	// Store is never nil. One that could not be opened says why in Err, and requests then go out unchanged.
	Store *store.Store
	// Log receives faults of ours, never prompts or credentials.
	Log *slog.Logger
	// Clients holds the habits of the clients, for the doors. Whoever opens an app to serve requests sets it.
	Clients habit.Set

	current atomic.Pointer[loaded]
	relay   atomic.Pointer[model.Relay]
	// reloaded is the time of the last request for a reload that was seen.
	reloaded atomic.Int64
	// looked is when the stamp was last read.
	looked   atomic.Pointer[time.Time]
	notices  notices
	projects projects
}

// loaded is a config with what was built from it, so that a reload replaces both at once.
type loaded struct {
	config   *config.Config
	settings router.Settings
}

// Open returns the app for a config. A nil log stands for the log file, which suits a process
// that does not own the terminal. The caller must Close the app, or queued records are lost.
func Open(cfg *config.Config, log *slog.Logger) *App {
	return openWith(cfg, log, store.Options{})
}

// OpenFor is Open for one user of a gateway. The app shares nothing with another user's but the pool, and its
// clients are on other machines.
func OpenFor(user string, pool *store.Pool, cfg *config.Config, log *slog.Logger) *App {
	a := openWith(cfg, log, store.Options{User: user, Pool: pool})
	a.Router.Remote = true
	return a
}

func openWith(cfg *config.Config, log *slog.Logger, options store.Options) *App {
	if log == nil {
		log = logs.File(cfg.Paths.Log())
	}
	a := &App{Log: log}
	a.reloaded.Store(reloadAsked(cfg.Paths))
	a.current.Store(a.load(cfg))
	options.KeepDays, options.Log = config.KeepDays.Get(cfg), log
	a.Store = OpenStore(cfg, options)
	a.Router = &router.Router{Settings: a.Settings, PolicyIn: a.policyIn, Store: a.Store, Corrections: correction.Stored{Store: a.Store}, Log: log, Notify: a.notify}
	a.Router.LevelAdvice = func(client string) (title, fix string) {
		habits := a.Clients.Named(client)
		return habits.Title, habits.LevelFix
	}
	a.retuneLater()
	return a
}

// Config returns the settings in force. Call it for each request, so that a reload takes effect.
func (a *App) Config() *config.Config { return a.inForce().config }

// Settings returns the router's part of the settings in force, with the catalog and the classifier.
func (a *App) Settings() router.Settings { return a.inForce().settings }

// Reload reads the config file again. On an error the settings in force stay.
func (a *App) Reload() error {
	cfg, err := a.current.Load().config.Reload()
	if err == nil {
		a.current.Store(a.load(cfg))
	}
	return err
}

// FollowUp is followup.Next under the settings in force.
func (a *App) FollowUp(ctx context.Context, conversation, dir string) (string, error) {
	return followup.Next(ctx, a.Config(), a.Store, conversation, dir)
}

// Close commits the queued records and closes the store.
func (a *App) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), lastAnswerWait)
	defer cancel()
	a.Router.Wait(ctx)
	return a.Store.Close()
}

// Settings builds what a router reads from a config.
func Settings(cfg *config.Config) router.Settings {
	classifier := NewClassifier(cfg)
	settings := router.Settings{
		Policy:      cfg.Policy(),
		ShiftBudget: config.ShiftBudget.Get(cfg),
		Catalog:     cfg.Catalog(),
		Classifier:  classifier,
		ModelSwitch: config.ModelSwitch.Get(cfg),
	}
	if _, remote := classifier.(classify.Service); remote {
		settings.Fallback = Embedded(cfg)
	}
	if chars := config.PromptChars.Get(cfg); chars > 0 {
		settings.Excerpt = func(prompt string) func() string { return redact.ExcerptLater(prompt, chars) }
	}
	return settings
}

// OpenStore opens the store that the settings name. Options.User, if set, wins over them.
func OpenStore(cfg *config.Config, options store.Options) *store.Store {
	options.User = cmp.Or(options.User, config.User.Get(cfg))
	return store.Open(cmp.Or(string(config.Store.Get(cfg)), cfg.Paths.Store()), options)
}
