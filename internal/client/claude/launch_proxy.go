package claude

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"effort/internal/client/launch"
	"effort/internal/door/proxy"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire/anthropic"
)

const (
	// proxiedVariable is set for a client whose requests go through the proxy, so that an installed plugin stands back.
	proxiedVariable = "EFFORT_PROXIED"
	baseVariable    = "ANTHROPIC_BASE_URL"
	hintsVariable   = "CLAUDE_CODE_GATEWAY_HINT_HEADERS"
)

// cloudVariables send Claude Code's requests elsewhere than to its base URL.
var cloudVariables = []string{
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_USE_MANTLE",
	"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "CLAUDE_CODE_USE_GATEWAY",
}

// prepareProxy moves only the base URL, so an API key and a subscription login both stay as they are.
func prepareProxy(run *launch.Run) (launch.Plan, error) {
	if runsElsewhere(run.Args) {
		return launch.Plan{}, launch.Decline("its sessions would outlive the proxy: start one in the foreground to route it")
	}
	layers := readLayers(run.Args)
	base, err := baseURL(layers)
	if err != nil {
		return launch.Plan{}, err
	}
	origin, err := run.ServeLoopback(run.Proxy(proxy.Options{
		Bases:    map[string]*url.URL{anthropic.Provider.Name: base},
		Annotate: annotate(run, layers),
	}))
	if err != nil {
		return launch.Plan{}, err
	}

	plan := launch.Plan{Args: run.Args, Usual: usualLevel(run, layers)}
	plan.Env = append(launch.BypassProxyForLoopback(layers.getenv), baseVariable+"="+origin, hintsVariable+"=1", proxiedVariable+"=1")
	if layers.isOn("_CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL") {
		// The client itself uses no threads behind a base URL that it knows to be another's. The proxy needs the history.
		plan.Env = append(plan.Env, "CLAUDE_CODE_TETHER_LIVE=0")
	}
	if slices.ContainsFunc(plan.Env, layers.overrides) {
		plan.Args, err = layers.argsThatSet(run, plan.Env)
	}
	return plan, err
}

// baseURL returns where the client would have sent its requests. Nil is Anthropic's own API.
func baseURL(layers settingsLayers) (*url.URL, error) {
	for _, variable := range cloudVariables {
		if layers.isOn(variable) {
			return nil, launch.Decline("with %s its requests do not pass the proxy: use --via mod to route them", variable)
		}
	}
	if (settingsLayers{managed: layers.managed}).overrides(baseVariable) {
		return nil, launch.Decline("its managed settings fix %s: use --via mod to route it", baseVariable)
	}
	return launch.ParseBase(baseVariable, strings.TrimSpace(layers.getenv(baseVariable)))
}

// annotate tells the router where the client's level comes from. The settings are those of the start,
// because /effort saves itself.
func annotate(run *launch.Run, layers settingsLayers) func(*step.Step) {
	named := level.FromWire(cmp.Or(layers.getenv("CLAUDE_CODE_EFFORT_LEVEL"), run.Args.Value("--effort")))
	dir, _ := os.Getwd()
	return func(st *step.Step) {
		st.Client, st.Dir = "claude", cmp.Or(st.Dir, dir)
		markNamed(run.Args)(st)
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
