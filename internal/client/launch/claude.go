package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"effort/adapters"
	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/door/api"
	"effort/internal/door/slash"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/view/report"
)

func init() {
	Register(Recipe{Name: "claude", Install: "npm install -g @anthropic-ai/claude-code", Prepare: prepareClaude})
}

// ClaudeLaunch tells the mod about its run. `effort run` leaves it in a file, since variables would reach a
// nested client too.
type ClaudeLaunch struct {
	Socket     string `json:"socket,omitempty"`
	DeadlineMS int64  `json:"deadline_ms,omitempty"`
	EffortFlag string `json:"effort_flag,omitempty"`
	ResumeFlag string `json:"resume_flag,omitempty"`
	// SavedLevels are read here because the user can type /effort, which saves itself, before the mod has loaded.
	SavedLevels map[string]string `json:"saved_levels"`
	// Notice is shown to the user as the client starts.
	Notice string `json:"notice,omitempty"`
}

func prepareClaude(ctx context.Context, run *Run) (Plan, error) {
	args := claudeArgs(run.Args)
	if args.callsNoModel() {
		return Plan{}, ErrNoModelCalls
	}
	plan := Plan{Args: run.Args, Usual: claudeUsual(run, args, readClaudeLayers(args))}
	if upstream := config.Upstream.Get(run.App.Config())["anthropic"]; upstream != nil {
		plan.Env = []string{"ANTHROPIC_BASE_URL=" + upstream.String()}
	}

	var mod string
	err := claudeLoadsMods(args)
	if err == nil {
		mod, err = installClaudeMod(run, args)
	}
	switch {
	case err == nil:
		// First, and in one word, so that it takes no argument of the user's and comes before any "--".
		plan.Args = slices.Concat([]string{"--plugin-dir=" + mod}, run.Args)
		plan.ShowsBill = !args.has("-p", "--print")
	case plan.Env == nil:
		return Plan{}, err
	default:
		// Routed or not, requests go where the user sent them.
		plan.Notices = []string{run.Unrouted(ctx, "claude", err)}
	}
	return plan, nil
}

// ServeClaude serves the mod its API on a private socket until the run ends.
func ServeClaude(run *Run, interactive bool) (ClaudeLaunch, error) {
	a, args := run.App, claudeArgs(run.Args)
	server := &api.Server{Router: a.Router, Find: a.Store.Record, Log: a.Log, FollowUp: a.FollowUp, Skills: a.AdviseSkills()}
	runner := &slash.Runner{Router: a.Router, Store: a.Store, Config: a.Config, Reload: a.Reload, Prefix: "/route"}
	if interactive {
		server.Notice = billInClient(a)
	}
	socket, err := run.ServeSocket(besideHiddenRoute(a, api.Commands{Runner: runner, Wait: a.DecisionWait}.Beside(server)))
	return ClaudeLaunch{
		Socket:      socket,
		DeadlineMS:  a.DecisionWait().Milliseconds(),
		EffortFlag:  strings.ToLower(args.value("--effort")),
		ResumeFlag:  cmp.Or(args.value("--resume"), args.value("-r")),
		SavedLevels: claudeSavedLevels(),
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

// installClaudeMod unpacks the mod into the run's folder, serves it the API, and returns the mod's path.
// The client loads it in place of an installed plugin of the same name.
func installClaudeMod(run *Run, args claudeArgs) (string, error) {
	interactive := !args.has("-p", "--print")
	served, err := ServeClaude(run, interactive)
	if err != nil {
		return "", err
	}
	if !interactive {
		served.Notice = "" // No screen hides what `effort run` prints.
	}
	launch, err := json.Marshal(served)
	mod := filepath.Join(filepath.Dir(served.Socket), "mod")
	if err == nil {
		err = os.CopyFS(mod, adapters.Claude())
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(mod, "launch.json"), launch, 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("unpack the mod: %w: set TMPDIR to a folder with free space", err)
	}
	return mod, nil
}

// billInClient says once for each goal what enforce mode does to the bill. The client's full screen hides what
// was printed before it started, and only a turn shows which level the user is at.
func billInClient(a *app.App) func(context.Context, record.Record) string {
	return func(ctx context.Context, rec record.Record) string {
		if rec.Mode != policy.Enforce || rec.Source != policy.SourceAuto {
			return ""
		}
		name := "bill-notice-in-client/" + string(rec.Goal)
		if shown, err := a.Store.Note(ctx, name, rec.Time, new(time.Time)); shown || err != nil {
			return ""
		}
		a.Store.SaveNote(ctx, name, rec.Time, time.Time{})
		return strings.Join(strings.Fields(app.ExplainBill(a.Settings().Policy, rec.Usual, a.Config().Paths.Config).Text), " ")
	}
}
