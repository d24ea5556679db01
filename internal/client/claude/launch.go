package claude

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"effort/adapters"
	"effort/internal/app"
	"effort/internal/catalog"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/door/api"
	"effort/internal/door/slash"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/view/report"
)

// modLaunch tells the mod about its run. `effort run` leaves it in a file, since variables would reach a
// nested client too.
type modLaunch struct {
	Socket     string `json:"socket,omitempty"`
	DeadlineMS int64  `json:"deadline_ms,omitempty"`
	EffortFlag string `json:"effort_flag,omitempty"`
	ResumeFlag string `json:"resume_flag,omitempty"`
	// SavedLevels are read here because the user can type /effort, which saves itself, before the mod has loaded.
	SavedLevels map[string]string `json:"saved_levels"`
	// Notice is shown to the user as the client starts.
	Notice string `json:"notice,omitempty"`
}

func prepareLaunch(ctx context.Context, run *launch.Run) (launch.Plan, error) {
	args := run.Args
	if callsNoModel(args) {
		return launch.Plan{}, launch.ErrNoModelCalls
	}
	if config.Via.Get(run.App.Config()) == "proxy" {
		return prepareProxy(run)
	}
	plan := launch.Plan{Args: run.Args, Usual: usualLevel(run, readLayers(args))}
	if upstream := config.Upstream.Get(run.App.Config())["anthropic"]; upstream != nil {
		plan.Env = []string{baseVariable + "=" + upstream.String()}
	}

	var mod string
	err := loadsMods(args)
	if err == nil {
		mod, err = unpackMod(run)
	}
	switch {
	case err == nil:
		// First, and in one word, so that it takes no argument of the user's and comes before any "--".
		plan.Args = slices.Concat([]string{"--plugin-dir=" + mod}, run.Args)
		plan.ShowsBill = !args.Has("-p", "--print")
	case plan.Env == nil:
		return launch.Plan{}, err
	default:
		// Routed or not, requests go where the user sent them.
		plan.Notices = []string{run.Unrouted(ctx, "claude", err)}
	}
	return plan, nil
}

// serveMod serves the mod its API on a private socket until the run ends.
func serveMod(run *launch.Run, interactive bool) (modLaunch, error) {
	a, args := run.App, run.Args
	server := &api.Server{Router: a.Router, Clients: a.Clients, Find: a.Store.Record, Log: a.Log, FollowUp: a.FollowUp, Skills: a.AdviseSkills()}
	server.Annotate = markNamed(args)
	runner := &slash.Runner{Router: a.Router, Store: a.Store, Config: a.Config, Reload: a.Reload, Prefix: "/route"}
	if interactive {
		server.Notice = billInClient(a)
	}
	commands := api.Commands{Runner: runner, Wait: a.DecisionWait}.Beside(server)
	socket, err := run.ServeSocket(besideRelay(a.OpenRelay(), besideHiddenRoute(a, commands)))
	return modLaunch{
		Socket:      socket,
		DeadlineMS:  a.DecisionWait().Milliseconds(),
		EffortFlag:  strings.ToLower(args.Value("--effort")),
		ResumeFlag:  cmp.Or(args.Value("--resume"), args.Value("-r")),
		SavedLevels: savedLevels(),
		Notice:      settingsNotice(a.Config()),
	}, err
}

// settingsNotice says what a project has changed and what was ignored. It may quote a project's text.
func settingsNotice(cfg *config.Config) string {
	notices := slices.Concat(cfg.ProjectNotices(), cfg.Warnings)
	for i, notice := range notices {
		notices[i] = report.Clean(notice)
	}
	return strings.Join(notices, "\n")
}

// unpackMod unpacks the mod into the run's folder, serves it the API, and returns the mod's path.
// The client loads it in place of an installed plugin of the same name.
func unpackMod(run *launch.Run) (string, error) {
	interactive := !run.Args.Has("-p", "--print")
	served, err := serveMod(run, interactive)
	if err != nil {
		return "", err
	}
	if !interactive {
		served.Notice = "" // No screen hides what `effort run` prints.
	}
	if _, err := run.WriteJSON("mod/launch.json", served); err != nil {
		return "", err
	}
	return run.Unpack("mod", adapters.Claude())
}

// billInClient says once for each goal what enforce mode does to the bill. The client's full screen hides what
// was printed before it started, and only a turn shows which level the user is at.
func billInClient(a *app.App) func(context.Context, record.Record) string {
	return func(ctx context.Context, rec record.Record) string {
		if rec.Mode != policy.Enforce || rec.Source != policy.SourceAuto {
			return ""
		}
		name := report.BillNote(rec.Goal)
		if shown, err := a.Store.Note(ctx, name, rec.Time, new(time.Time)); shown || err != nil {
			return ""
		}
		a.Store.SaveNote(ctx, name, rec.Time, time.Time{})
		return report.Clean(report.ExplainBill(a.Settings().Policy, rec.Usual).Text)
	}
}

// usualLevel returns the level that the client will start at, or Unset if that is set by hand or not known.
func usualLevel(run *launch.Run, layers settingsLayers) level.Level {
	if layers.getenv("CLAUDE_CODE_EFFORT_LEVEL") != "" || run.Args.Value("--effort") != "" {
		return level.Unset
	}
	model := modelInUse(cmp.Or(run.Args.Value("--model"), layers.getenv("ANTHROPIC_MODEL"), layers.text("model")))
	if saved := layers.savedLevel(model); saved != "" {
		return level.FromWire(saved)
	}
	return run.App.Settings().Catalog.Lookup(model, time.Now()).DefaultIn("claude")
}

// modelInUse returns the id behind the name that the user has chosen, if any.
func modelInUse(chosen string) string {
	if model := catalog.Unalias(chosen); model != "" && model != "default" {
		return model
	}
	return catalog.DefaultModel("claude")
}
