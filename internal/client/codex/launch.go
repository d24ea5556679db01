package codex

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"effort/internal/catalog"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/door/proxy"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire/openai"
)

// Codex's plan mode has a level of its own, unless the user has set one for it.
const (
	planLevel     = level.Medium
	planEffortKey = "plan_mode_reasoning_effort"
)

func prepareLaunch(ctx context.Context, run *launch.Run) (launch.Plan, error) {
	session := newHookSession(run.App)
	plan, err := behindProxy(run, func(options *proxy.Options) {
		annotate := options.Annotate
		options.Annotate = func(st *step.Step) {
			annotate(st)
			session.see(st)
		}
	})
	if err == nil {
		err = checkTakesOverrides(ctx, run.Path)
	}
	if err != nil {
		return launch.Plan{}, err
	}
	line := parseArgs(run.Args)
	if !line.isHeadless() && line.command() != appServer {
		plan.Resume = session.resumeArgs
	}
	if line.takesHooks() {
		flags, err := serveHooks(run, session)
		if err != nil {
			plan.Notices = append(plan.Notices, fmt.Sprintf("Codex will not show levels or take `%s`: %v", routePrefix, err))
		}
		plan.Args, plan.Show = append(flags, plan.Args...), session.showLater
	}
	return plan, nil
}

// behindProxy plans a start of Codex with a proxy in front of it, whose options the caller may adjust.
func behindProxy(run *launch.Run, adjust func(*proxy.Options)) (launch.Plan, error) {
	line := parseArgs(run.Args)
	if line.callsNoModel {
		return launch.Plan{}, launch.ErrNoModelCalls
	}
	if line.elsewhere != "" {
		return launch.Plan{}, launch.Decline("with %s its model calls are out of effort's reach: leave that flag out to route it", line.elsewhere)
	}
	if line.usesSharedServer() {
		return launch.Plan{}, launch.Decline("`codex %s` uses Codex's shared background server, which outlives effort: start `codex` or `codex app-server` alone to route it", strings.Join(line.words[:min(2, len(line.words))], " "))
	}
	saved, err := readConfig(line)
	if err != nil {
		return launch.Plan{}, launch.Decline("%v: correct that file", err)
	}
	endpoint, err := findEndpoint(saved.with(line.overrides))
	if err != nil {
		return launch.Plan{}, err
	}
	if endpoint.key != baseKey && config.Upstream.Get(run.App.Config())[openai.Provider.Name] != nil {
		return launch.Plan{}, launch.Decline("the upstream setting would send the key of your own model_provider elsewhere: drop one of the two")
	}

	usual, byHand := level.FromWire(saved[effortKey]), level.FromWire(line.overrides[effortKey])
	planChosen := saved.with(line.overrides)[planEffortKey] != ""
	options := proxy.Options{
		Bases: map[string]*url.URL{openai.Provider.Name: endpoint.base},
		Annotate: func(st *step.Step) {
			st.Client, st.SavedLevel = "codex", usual
			launch.MarkNamed(st, func() []launch.Definition { return readRoles(saved.with(line.overrides), line.dir) })
			st.SetByMode = st.PlanMode && st.ClientLevel == planLevel && !planChosen
			st.SetByHand = st.SetByHand || byHand != level.Unset && st.ClientLevel == byHand
		},
	}
	adjust(&options)
	origin, err := run.ServeLoopback(run.Proxy(options))
	if err != nil {
		return launch.Plan{}, err
	}
	return launch.Plan{
		Args: line.redirect(endpoint.key, origin+"/v1"), Env: launch.BypassProxyForLoopback(os.Getenv),
		Usual: usualLevel(run.App.Settings().Catalog, line, saved),
	}, nil
}

// usualLevel returns the level that Codex will start at, or Unset if that is set by hand or not known.
func usualLevel(models router.Catalog, line commandLine, saved configValues) level.Level {
	switch {
	case line.overrides[effortKey] != "":
		return level.Unset
	case saved[effortKey] != "":
		return level.FromWire(saved[effortKey])
	}
	model := cmp.Or(line.model, saved.with(line.overrides)["model"], catalog.DefaultModel("codex"))
	return models.Lookup(model, time.Now()).DefaultIn("codex")
}

// modelEndpoint is the setting that moves Codex's model calls, and where it pointed. A nil base is OpenAI's own.
type modelEndpoint struct {
	key  string
	base *url.URL
}

func findEndpoint(settings configValues) (modelEndpoint, error) {
	endpoint := modelEndpoint{key: baseKey}
	if name := cmp.Or(settings["model_provider"], "openai"); name != "openai" {
		table := "model_providers." + name
		endpoint.key = table + ".base_url"
		// A signed request names its host, and a dotted name cannot be spelled in a -c flag.
		if settings[endpoint.key] == "" || settings.hasTable(table+".aws") || strings.Contains(name, ".") ||
			cmp.Or(settings[table+".wire_api"], "responses") != "responses" {
			return endpoint, launch.Decline("effort cannot stand in front of the model_provider %q: choose one with a base_url that speaks the Responses API", name)
		}
	}
	base, err := launch.ParseBase(endpoint.key, settings[endpoint.key])
	if base == nil {
		return endpoint, err
	}
	if strings.Contains(base.Host, "azure") {
		return endpoint, launch.Decline("it recognises Azure by the host in %s, which a proxy would hide: use another provider to route it", endpoint.key)
	}
	endpoint.base = base
	return endpoint, nil
}
