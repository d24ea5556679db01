package opencode

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"effort/adapters"
	"effort/internal/client/launch"
)

// prepareVersion2 gives the run a server of its own, with a plugin that asks for each request's base URL.
// A base URL in the config would enable a provider that has no login, and would break a shared service that inherits it.
func prepareVersion2(run *launch.Run, settings localConfig) (launch.Plan, error) {
	args, err := withPrivateServer(run.Args)
	if err != nil {
		return launch.Plan{}, err
	}
	proxies := &targetProxies{run: run, settings: settings, origins: map[requestTarget]string{}}
	address, err := run.ServeForNode(proxies)
	if err != nil {
		return launch.Plan{}, err
	}
	dir, err := run.Unpack(".", adapters.Opencode())
	if err != nil {
		return launch.Plan{}, err
	}
	content, err := withPlugin(os.Getenv(contentVariable), filepath.Join(dir, "opencode"), address)
	return launch.Plan{Args: args, Env: []string{contentVariable + "=" + content}, Cleanup: proxies.close}, err
}

// withPrivateServer keeps a command away from the background service, which other terminals share.
func withPrivateServer(args launch.Args) ([]string, error) {
	command, at := subcommand(args)
	switch {
	case command == "service" && !args.Has("start", "restart"):
		return nil, launch.ErrNoModelCalls
	case command == "service" || command == "pair" || args.Has("--service", "--no-standalone", "--standalone=false"):
		return nil, launch.Decline("its background service outlives this run: use `effort run opencode` or `effort run opencode serve`, which have a server of their own")
	case command == "acp" || command == "serve" || args.Has("--standalone", "--standalone=true"):
		return args, nil
	case command != "run" && command != "mini":
		at = -1
	}
	return slices.Concat(args[:at+1], launch.Args{"--standalone"}, args[at+1:]), nil
}

// requestTarget is where opencode was about to send a request.
type requestTarget struct {
	Provider string `json:"provider"`
	Base     string `json:"base"`
}

// targetProxies answers the plugin with the origin of a proxy, and starts one for each target when it is first used.
type targetProxies struct {
	run      *launch.Run
	settings localConfig

	mu sync.Mutex
	// origins is nil once the run has ended.
	origins map[requestTarget]string
}

func (o *targetProxies) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const maxQuestion = 64 << 10
	var question struct {
		requestTarget
		Session string `json:"session"`
	}
	if err := json.NewDecoder(io.LimitReader(r.Body, maxQuestion)).Decode(&question); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	origin, err := o.origin(question.requestTarget)
	if err != nil {
		countUnroutedProvider(r.Context(), o.run, question.Session, question.Provider, err)
	}
	_ = json.NewEncoder(w).Encode(origin) // The plugin does without an answer.
}

func (o *targetProxies) origin(target requestTarget) (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if origin, started := o.origins[target]; started || o.origins == nil {
		return origin, nil
	}
	p, err := o.settings.provider(target.Provider)
	if err != nil {
		return "", err
	}
	handler, err := p.handler(o.run, target.Base, o.settings.annotate, false)
	if err != nil {
		return "", err
	}
	origin, err := o.run.ServeLoopback(handler)
	if err == nil {
		o.origins[target] = origin
	}
	return origin, err
}

func (o *targetProxies) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.origins = nil
}
