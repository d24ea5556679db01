package slash_test

import (
	"database/sql"
	"errors"
	"os"
	"strings"
	"testing"

	"effort/internal/app"
	"effort/internal/catalog"
	"effort/internal/config"
	"effort/internal/door/slash"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

// rig is a conversation that has made one request, at medium.
type rig struct {
	t      *testing.T
	app    *app.App
	paths  config.Paths
	runner *slash.Runner
}

func newRig(t *testing.T, toml string) rig {
	r := rig{t: t, paths: config.PathsIn(t.TempDir())}
	r.write(toml)
	cfg, err := config.Load(config.Input{Paths: r.paths})
	if err != nil {
		t.Fatal(err)
	}
	r.app = app.Open(cfg, nil)
	t.Cleanup(func() { r.app.Close() })
	r.runner = &slash.Runner{Router: r.app.Router, Store: r.app.Store, Config: r.app.Config, Reload: r.app.Reload, Prefix: "/route"}
	r.prompt(level.Medium)
	return r
}

func (r rig) write(toml string) {
	if err := os.WriteFile(r.paths.Config, []byte(toml), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) prompt(want level.Level) {
	r.t.Helper()
	st := step.Step{Conversation: "c", Kind: step.Prompt, Model: "claude-opus-5-5", ClientLevel: level.Medium, Wire: step.Wire{InBandInHistory: true}}
	if got := r.app.Router.Decide(r.t.Context(), st).Plan.Level; got != want {
		r.t.Errorf("the prompt ran at %s, want %s", got, want)
	}
}

func (r rig) route(args string, want ...string) {
	r.t.Helper()
	reply := r.runner.Run(r.t.Context(), slash.Request{Conversation: "c", Name: "route", Args: args, Turn: slash.Running})
	for _, part := range want {
		if !strings.Contains(reply.Text, part) {
			r.t.Errorf("/route %s: no %q in:\n%s", args, part, reply.Text)
		}
	}
}

func TestRepliesSayWhatRuns(t *testing.T) {
	r := newRig(t, "")
	r.route("Effort = HIGH", "stays at medium", "with your next message", "next prompt runs at high")
	r.prompt(level.High)
	r.route("plan sonnet", "plan at xhigh on "+catalog.Unalias("sonnet"), "The model stays claude-opus-5-5")
	r.route("off", "off for this conversation")
	r.prompt(level.Medium)
	r.route("on", "Shadow mode")
	r.prompt(level.XHigh)
	r.route("why", "xhigh")
	r.route("status", "has the route plan")
	r.route("clear", "next prompt runs at medium")
	r.route("enforce", "the router's pick (low to high)")
	r.route("wrong max", "next prompt runs at max")
	r.prompt(level.Max)
}

func TestARouteHoldsWhileTheStoreIsLockedAndIsSavedAfterwards(t *testing.T) {
	r := newRig(t, "")
	db, err := sql.Open("sqlite", r.paths.Store()+"?_txlock=immediate&_pragma=busy_timeout(10000)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	lock, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	r.route("low", "Route set")
	r.route("xhigh", "next prompt runs at xhigh", "not saved yet", "is locked")
	r.prompt(level.XHigh)

	var saved string
	err = errors.Join(lock.Rollback(), r.app.Store.Flush(t.Context()), db.QueryRow(`SELECT body FROM controls`).Scan(&saved))
	if err != nil || !strings.Contains(saved, "xhigh") {
		t.Errorf("the store has %q: %v", saved, err)
	}
}

func TestAMistakeListsTheValidNamesAndChangesNothing(t *testing.T) {
	r := newRig(t, "")
	for args, want := range map[string]string{
		"high plann": "mechanical", "effort=huge": "xhigh or max", "high model=gpt-9": "sonnet", "low high": "give one", "clear all": "alone", "wrong": "wrong high",
		"auto": "/route clear", "switch on": "model_switch", "high commit this": "/effort-high PROMPT",
	} {
		r.route(args, "Nothing was changed", want)
	}
	r.prompt(level.Medium)
}

func TestAFailedReloadKeepsTheConfig(t *testing.T) {
	r := newRig(t, "enabled = false\n[phases]\nquick = 'low'\n")
	r.route("", "off in the config", "config.toml:1")
	for toml, want := range map[string]string{
		"[routes.skills]\nship = 'aply'":        `:2: routes.skills.ship: unknown phase "aply": did you mean "apply"?`,
		"[phases.plan]\nmodel = 'sonet'":        `:2: phases.plan.model: unknown model "sonet": did you mean "sonnet"?`,
		"[phases]\nclear = 'low'":               "another name",
		"[routes.prompts]\n'(' = 'plan'":        "RE2",
		"[routes.prompts]\n\"\\bx\" = 'plan'":   "single quotes",
		"[routes.cues]\nultrathnk = 'escalate'": `did you mean "ultrathink"`,
	} {
		r.write(toml)
		r.route("reload", "the old one stays", want)
	}
	r.route("quick", "Route set: quick at low", "off in the config")
	r.prompt(level.Medium)

	r.write("")
	if err := app.AskForReload(r.paths); err != nil {
		t.Fatal(err)
	}
	r.prompt(level.Low)
}

func TestClearSaysHowToEndALevelSetByHand(t *testing.T) {
	r := newRig(t, `mode = "enforce"`)
	r.runner.Run(t.Context(), slash.Request{Conversation: "c", Name: "client", Args: "high"})
	r.route("clear", "runs at high", "set the client back to medium")
	r.runner.Run(t.Context(), slash.Request{Conversation: "c", Name: "client", Args: "medium"})
	r.route("clear", "gets the router's pick")

	r.app.Router.Decide(t.Context(), step.Step{Conversation: "c", Kind: step.Prompt, Model: "claude-opus-5-5", ClientLevel: level.Medium, SetByHand: true})
	r.route("clear", "without naming a level")
}
