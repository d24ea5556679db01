package launch

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"effort/internal/door/proxy"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire/anthropic"
)

const (
	claudeBaseVariable  = "ANTHROPIC_BASE_URL"
	claudeHintsVariable = "CLAUDE_CODE_GATEWAY_HINT_HEADERS"
)

// claudeClouds are the variables that send Claude Code's requests elsewhere than to its base URL.
var claudeClouds = []string{
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_USE_MANTLE",
	"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "CLAUDE_CODE_USE_GATEWAY",
}

// prepareClaudeProxy moves only the base URL, so an API key and a subscription login both stay as they are.
func prepareClaudeProxy(_ context.Context, run *Run) (Plan, error) {
	args := claudeArgs(run.Args)
	if args.callsNoModel() {
		return Plan{}, ErrNoModelCalls
	}
	if args.runsElsewhere() {
		return Plan{}, Decline("its sessions would outlive the proxy: start one in the foreground to route it")
	}
	layers := readClaudeLayers(args)
	base, err := claudeBase(layers)
	if err != nil {
		return Plan{}, err
	}
	origin, err := run.ServeLoopback(run.Proxy(proxy.Options{
		Bases:    map[string]*url.URL{anthropic.Provider.Name: base},
		Annotate: annotateClaude(run, args, layers),
	}))
	if err != nil {
		return Plan{}, err
	}

	plan := Plan{Args: run.Args, Usual: claudeUsual(run, args, layers)}
	plan.Env = append(bypassProxyForLoopback(layers.getenv), claudeBaseVariable+"="+origin, claudeHintsVariable+"=1", ProxiedVariable+"=1")
	if layers.isOn("_CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL") {
		// The client itself uses no threads behind a base URL that it knows to be another's. The proxy needs the history.
		plan.Env = append(plan.Env, "CLAUDE_CODE_TETHER_LIVE=0")
	}
	if slices.ContainsFunc(plan.Env, layers.overrides) {
		plan.Args, err = layers.argsThatSet(run, plan.Env)
	}
	return plan, err
}

// claudeBase returns where the client would have sent its requests. Nil is Anthropic's own API.
func claudeBase(layers claudeLayers) (*url.URL, error) {
	for _, variable := range claudeClouds {
		if layers.isOn(variable) {
			return nil, Decline("with %s its requests do not pass the proxy: use --via mod to route them", variable)
		}
	}
	if (claudeLayers{managed: layers.managed}).overrides(claudeBaseVariable) {
		return nil, Decline("its managed settings fix %s: use --via mod to route it", claudeBaseVariable)
	}
	return parseBase(claudeBaseVariable, strings.TrimSpace(layers.getenv(claudeBaseVariable)))
}

// annotateClaude tells the router where the client's level comes from. The settings are those of the start,
// because /effort saves itself.
func annotateClaude(run *Run, args claudeArgs, layers claudeLayers) func(*step.Step) {
	named := level.FromWire(cmp.Or(layers.getenv("CLAUDE_CODE_EFFORT_LEVEL"), args.value("--effort")))
	dir, _ := os.Getwd()
	return func(st *step.Step) {
		st.Client, st.Dir = "claude", cmp.Or(st.Dir, dir)
		st.SavedLevel = level.FromWire(layers.text("modelSettings", st.Model, "effortLevel"))
		if named == level.Unset {
			return
		}
		// The client lowers a level that the model lacks.
		offered := run.App.Settings().Catalog.Lookup(st.Model, time.Now()).Levels
		st.SetByHand = st.ClientLevel == named.Snap(offered, level.Low)
		st.SavedLevel = st.SavedLevel.Or(level.FromWire(layers.text("effortLevel")))
	}
}
