package opencode

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"effort/internal/client/launch"
	"effort/internal/client/opencode/habits"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire"
)

func prepareLaunch(ctx context.Context, run *launch.Run) (launch.Plan, error) {
	args := run.Args
	command, _ := subcommand(args)
	if args.Has("-v", "--version", "-h", "--help", "--completions", "--login") || slices.Contains([]string{
		"api", "auth", "completion", "db", "debug", "export", "import", "mcp", "models", "plugin", "providers", "reload",
		"session", "stats", "uninstall", "update", "upgrade",
	}, command) {
		return launch.Plan{}, launch.ErrNoModelCalls
	}
	if command == "attach" || args.Value("--attach") != "" || args.Value("--server") != "" {
		return launch.Plan{}, launch.Decline("the server that it connects to makes the model calls: start that with `effort run opencode serve`")
	}
	version, err := launch.AskVersion(ctx, run.Path)
	if err != nil {
		return launch.Plan{}, err
	}
	settings := readConfig(args)
	settings.upstreams = config.Upstream.Get(run.App.Config())
	var plan launch.Plan
	if !version.Before("2.0.0") {
		plan, err = prepareVersion2(run, settings)
	} else {
		plan, err = prepareVersion1(ctx, run, settings)
	}
	if err != nil {
		return launch.Plan{}, err
	}
	plan.Env = append(plan.Env, launch.BypassProxyForLoopback(os.Getenv)...)
	plan.Usual, plan.Notices = settings.variant(), append(plan.Notices, settings.notices()...)
	return plan, nil
}

// subcommand returns the first argument that belongs to no flag, and its index: a subcommand or a folder.
func subcommand(args launch.Args) (command string, at int) {
	takeValues := []string{"--agent", "--log-level", "--model", "-m", "--prompt", "--server", "--session", "-s"}
	options := args.Options()
	for i := 0; i < len(options); i++ {
		if slices.Contains(takeValues, options[i]) {
			i++
		} else if !strings.HasPrefix(options[i], "-") {
			return options[i], i
		}
	}
	return "", -1
}

// prepareVersion1 moves the providers by their variables, or else in the inline config.
func prepareVersion1(ctx context.Context, run *launch.Run, settings localConfig) (launch.Plan, error) {
	chosen, err := settings.checkProvider()
	if err != nil {
		countUnroutedProvider(ctx, run, "", chosen, err)
	}
	plan := launch.Plan{Args: run.Args}
	inConfig := map[string]string{}
	for _, id := range settings.providerIDs() {
		p, err := settings.provider(id)
		configured := settings.baseURL(id)
		// Naming a provider in the config changes opencode's choice of a default model, so a variable is safer.
		byVariable := p.variable != "" && configured == ""
		if err != nil || !byVariable && !settings.uses(id) {
			continue
		}
		handler, err := p.handler(run, cmp.Or(configured, os.Getenv(p.variable), p.stock), settings.annotate, true)
		if err != nil && p.compatible {
			plan.Notices = append(plan.Notices, unroutedProvider(id, err))
			if id == chosen { // Another that is only configured may never get a conversation.
				countUnroutedProvider(ctx, run, "", id, err)
			}
			continue
		} else if err != nil {
			return launch.Plan{}, err
		}
		origin, err := run.ServeLoopback(handler)
		switch {
		case err != nil:
			return launch.Plan{}, err
		case byVariable:
			plan.Env = append(plan.Env, p.variable+"="+origin)
		default:
			inConfig[id] = origin
		}
	}
	if len(inConfig) > 0 {
		content, err := withBaseURLs(os.Getenv(contentVariable), inConfig)
		if err != nil {
			return launch.Plan{}, err
		}
		plan.Env = append(plan.Env, contentVariable+"="+content)
	}
	return plan, nil
}

// annotate adds the user's levels, and what marks opencode's requests in every dialect.
func (c localConfig) annotate(st *step.Step) {
	if !strings.HasPrefix(st.Conversation, "ses_") {
		// A program that the agent started has inherited a base URL.
		st.Bypass = true
		return
	}
	st.Client = habits.Habits.Name
	if wire.HasPrefix(st.Text, habits.Habits.SideOpenings...) {
		st.Loop, st.Kind, st.Text, st.Queued = step.Side, step.Unknown, "", nil
	}
	if st.Model == c.modelID() {
		st.SavedLevel = c.variant()
	}
	launch.MarkNamed(st, c.subagents)
	byHand := c.variantFlag()
	st.SetByHand = st.SetByHand || byHand != level.Unset && st.ClientLevel == byHand
}
