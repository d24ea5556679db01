package launch

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"effort/internal/catalog"
	"effort/internal/config"
	"effort/internal/door/proxy"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire/openai"
)

func init() {
	Register(Recipe{Name: "codex", Install: "npm install -g @openai/codex", Prepare: prepareCodex})
}

// Codex's plan mode has a level of its own, unless the user has set one for it.
const (
	codexPlanLevel     = level.Medium
	codexPlanEffortKey = "plan_mode_reasoning_effort"
)

func prepareCodex(ctx context.Context, run *Run) (Plan, error) {
	session := newCodexSession(run.App)
	plan, err := CodexBehindProxy(run, func(options *proxy.Options) {
		annotate := options.Annotate
		options.Annotate = func(st *step.Step) {
			annotate(st)
			session.see(st)
		}
	})
	if err == nil {
		err = checkCodexTakesOverrides(ctx, run.Path)
	}
	if err != nil {
		return Plan{}, err
	}
	line := parseCodexArgs(run.Args)
	if !line.isHeadless() && line.command() != codexServer {
		plan.Resume = session.resumeArgs
	}
	if line.takesHooks() {
		flags, err := serveCodexHooks(run, session)
		if err != nil {
			plan.Notices = append(plan.Notices, fmt.Sprintf("Codex will not show levels or take `%s`: %v", codexRoutePrefix, err))
		}
		plan.Args, plan.Show = append(flags, plan.Args...), session.showLater
	}
	return plan, nil
}

// CodexBehindProxy plans a start of Codex with a proxy in front of it, whose options the caller may adjust.
func CodexBehindProxy(run *Run, adjust func(*proxy.Options)) (Plan, error) {
	line := parseCodexArgs(run.Args)
	if line.callsNoModel {
		return Plan{}, ErrNoModelCalls
	}
	if line.elsewhere != "" {
		return Plan{}, Decline("with %s its model calls are out of effort's reach: leave that flag out to route it", line.elsewhere)
	}
	if line.usesSharedServer() {
		return Plan{}, Decline("`codex %s` uses Codex's shared background server, which outlives effort: start `codex` or `codex app-server` alone to route it", strings.Join(line.words[:min(2, len(line.words))], " "))
	}
	saved, err := readCodexConfig(line)
	if err != nil {
		return Plan{}, Decline("%v: correct that file", err)
	}
	endpoint, err := findCodexEndpoint(saved.with(line.overrides))
	if err != nil {
		return Plan{}, err
	}
	if endpoint.key != codexBaseKey && config.Upstream.Get(run.App.Config())[openai.Provider.Name] != nil {
		return Plan{}, Decline("the upstream setting would send the key of your own model_provider elsewhere: drop one of the two")
	}

	usual, byHand := level.FromWire(saved[codexEffortKey]), level.FromWire(line.overrides[codexEffortKey])
	planChosen := saved.with(line.overrides)[codexPlanEffortKey] != ""
	options := proxy.Options{
		Bases: map[string]*url.URL{openai.Provider.Name: endpoint.base},
		Annotate: func(st *step.Step) {
			st.Client, st.SavedLevel = "codex", usual
			st.SetByMode = st.PlanMode && st.ClientLevel == codexPlanLevel && !planChosen
			st.SetByHand = st.SetByHand || byHand != level.Unset && st.ClientLevel == byHand
		},
	}
	adjust(&options)
	origin, err := run.ServeLoopback(run.Proxy(options))
	if err != nil {
		return Plan{}, err
	}
	return Plan{
		Args: line.redirect(endpoint.key, origin+"/v1"), Env: bypassProxyForLoopback(os.Getenv),
		Usual: codexUsual(run.App.Settings().Catalog, line, saved),
	}, nil
}

// codexUsual returns the level that Codex will start at, or Unset if that is set by hand or not known.
func codexUsual(models router.Catalog, line codexLine, saved codexSettings) level.Level {
	switch {
	case line.overrides[codexEffortKey] != "":
		return level.Unset
	case saved[codexEffortKey] != "":
		return level.FromWire(saved[codexEffortKey])
	}
	model := cmp.Or(line.model, saved.with(line.overrides)["model"], catalog.DefaultModel("codex"))
	return models.Lookup(model, time.Now()).DefaultIn("codex")
}

// codexEndpoint is the setting that moves Codex's model calls, and where it pointed. A nil base is OpenAI's own.
type codexEndpoint struct {
	key  string
	base *url.URL
}

func findCodexEndpoint(settings codexSettings) (codexEndpoint, error) {
	endpoint := codexEndpoint{key: codexBaseKey}
	if name := cmp.Or(settings["model_provider"], "openai"); name != "openai" {
		table := "model_providers." + name
		endpoint.key = table + ".base_url"
		// A signed request names its host, and a dotted name cannot be spelled in a -c flag.
		if settings[endpoint.key] == "" || settings.hasTable(table+".aws") || strings.Contains(name, ".") ||
			cmp.Or(settings[table+".wire_api"], "responses") != "responses" {
			return endpoint, Decline("effort cannot stand in front of the model_provider %q: choose one with a base_url that speaks the Responses API", name)
		}
	}
	base, err := parseBase(endpoint.key, settings[endpoint.key])
	if base == nil {
		return endpoint, err
	}
	if strings.Contains(base.Host, "azure") {
		return endpoint, Decline("it recognises Azure by the host in %s, which a proxy would hide: use another provider to route it", endpoint.key)
	}
	endpoint.base = base
	return endpoint, nil
}

// bypassProxyForLoopback keeps the user's HTTP proxy from being asked for our loopback port.
func bypassProxyForLoopback(getenv func(string) string) []string {
	const loopback = "127.0.0.1"
	isSet := func(name string) bool { return getenv(name) != "" || getenv(strings.ToLower(name)) != "" }
	if !slices.ContainsFunc([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}, isSet) {
		return nil
	}
	var env []string
	// Programs differ in which spelling they read first.
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		hosts := cmp.Or(getenv(name), getenv("NO_PROXY"), getenv("no_proxy"))
		if hosts != "*" {
			hosts = strings.TrimPrefix(hosts+","+loopback, ",")
		}
		env = append(env, name+"="+hosts)
	}
	return env
}
