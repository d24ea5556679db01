package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"effort/adapters"
	"effort/internal/config"
	"effort/internal/door/api"
	"effort/internal/router/level"
)

func init() {
	Register(Recipe{Name: "pi", Install: "npm install -g @earendil-works/pi-coding-agent", Prepare: preparePi})
}

// piLaunch is the file that tells the extension about its run.
type piLaunch struct {
	// Address holds options for Node's http.request.
	Address    map[string]string `json:"address"`
	DeadlineMS int64             `json:"deadline_ms"`
	LevelFlag  level.Level       `json:"level_flag,omitzero"`
	Bases      map[string]string `json:"bases"`
}

func preparePi(_ context.Context, run *Run) (Plan, error) {
	args := arguments(run.Args)
	if args.has("-v", "--version", "-h", "--help", "--list-models", "--export") ||
		args.isCommand("auth", "config", "install", "list", "mcp", "remove", "uninstall", "update") {
		return Plan{}, ErrNoModelCalls
	}
	server := &api.Server{Router: run.App.Router, Find: run.App.Store.Record, Log: run.App.Log}
	address, err := serveForNode(run, server.Handler())
	if err != nil {
		return Plan{}, err
	}
	dir, err := run.Dir()
	if err != nil {
		return Plan{}, err
	}
	launch, err := json.Marshal(piLaunch{
		Address:    address,
		DeadlineMS: run.App.DecisionWait().Milliseconds(),
		LevelFlag:  piLevelFlag(args),
		Bases:      piBases(config.Upstream.Get(run.App.Config())),
	})
	if err == nil {
		err = os.CopyFS(dir, adapters.Pi())
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "pi", "launch.json"), launch, 0o600)
	}
	if err != nil {
		return Plan{}, fmt.Errorf("unpack the extension: %w: set TMPDIR to a folder with free space", err)
	}
	return Plan{Args: slices.Concat([]string{"--extension", filepath.Join(dir, "pi", "effort.ts")}, run.Args)}, nil
}

// serveForNode uses a private socket, except on Windows, where Node would take its path for a named pipe's.
func serveForNode(run *Run, handler http.Handler) (map[string]string, error) {
	if runtime.GOOS != "windows" {
		socket, err := run.ServeSocket(handler)
		return map[string]string{"socketPath": socket}, err
	}
	origin, err := run.ServeLoopback(handler)
	host, port, _ := net.SplitHostPort(strings.TrimPrefix(origin, "http://"))
	return map[string]string{"host": host, "port": port}, err
}

// piLevelFlag reads "--thinking high" and "--model NAME:high".
func piLevelFlag(args arguments) level.Level {
	model := args.value("--model")
	return level.FromWire(cmp.Or(args.value("--thinking"), model[strings.LastIndexByte(model, ':')+1:]))
}

// piBases turns the upstream setting into base URLs for pi's own providers. pi then goes there directly.
func piBases(upstreams map[string]*url.URL) map[string]string {
	bases := map[string]string{}
	for _, p := range []struct{ name, upstream, root string }{
		{"anthropic", "anthropic", ""},
		{"openai", "openai", "/v1"},
		{"openai-codex", "openai", "/backend-api"},
		{"google", "gemini", "/v1beta"},
	} {
		if upstream := upstreams[p.upstream]; upstream != nil {
			origin := upstream.String()
			for _, habit := range []string{"/v1", "/v1beta", "/backend-api/codex"} {
				origin = strings.TrimSuffix(origin, habit)
			}
			bases[p.name] = origin + p.root
		}
	}
	return bases
}
