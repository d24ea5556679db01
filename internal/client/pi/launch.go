package pi

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"effort/adapters"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/door/api"
	"effort/internal/router/level"
)

// extensionLaunch is the file that tells the extension about its run.
type extensionLaunch struct {
	// Address holds options for Node's http.request.
	Address    map[string]string `json:"address"`
	DeadlineMS int64             `json:"deadline_ms"`
	LevelFlag  level.Level       `json:"level_flag,omitzero"`
	Bases      map[string]string `json:"bases"`
}

func prepareLaunch(_ context.Context, run *launch.Run) (launch.Plan, error) {
	args := run.Args
	if args.Has("-v", "--version", "-h", "--help", "--list-models", "--export") ||
		args.IsCommand("auth", "config", "install", "list", "mcp", "remove", "uninstall", "update") {
		return launch.Plan{}, launch.ErrNoModelCalls
	}
	server := &api.Server{Router: run.App.Router, Clients: run.App.Clients, Find: run.App.Store.Record, Log: run.App.Log}
	address, err := run.ServeForNode(server.Handler())
	if err != nil {
		return launch.Plan{}, err
	}
	dir, err := run.Unpack(".", adapters.Pi())
	if err != nil {
		return launch.Plan{}, err
	}
	_, err = run.WriteJSON("pi/launch.json", extensionLaunch{
		Address:    address,
		DeadlineMS: run.App.DecisionWait().Milliseconds(),
		LevelFlag:  levelFlag(args),
		Bases:      providerBases(config.Upstream.Get(run.App.Config())),
	})
	return launch.Plan{Args: slices.Concat([]string{"--extension", filepath.Join(dir, "pi", "effort.ts")}, run.Args)}, err
}

// levelFlag reads "--thinking high" and "--model NAME:high".
func levelFlag(args launch.Args) level.Level {
	model := args.Value("--model")
	return level.FromWire(cmp.Or(args.Value("--thinking"), model[strings.LastIndexByte(model, ':')+1:]))
}

// providerBases turns the upstream setting into base URLs for pi's own providers. pi then goes there directly.
func providerBases(upstreams map[string]*url.URL) map[string]string {
	bases := map[string]string{}
	for _, p := range []struct{ name, upstream, root string }{
		{"anthropic", "anthropic", ""},
		{"openai", "openai", "/v1"},
		{"openai-codex", "openai", "/backend-api"},
		{"google", "gemini", "/v1beta"},
	} {
		if upstream := upstreams[p.upstream]; upstream != nil {
			origin := upstream.String()
			for _, suffix := range []string{"/v1", "/v1beta", "/backend-api/codex"} {
				origin = strings.TrimSuffix(origin, suffix)
			}
			bases[p.name] = origin + p.root
		}
	}
	return bases
}
