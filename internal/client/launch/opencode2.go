package launch

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"effort/adapters"
)

// prepareOpencode2 gives the run a server of its own, with a plugin that asks for each request's base URL.
// A base URL in the config would enable a provider that has no login, and would break a shared service that inherits it.
func prepareOpencode2(run *Run, settings opencodeConfig) (Plan, error) {
	args, err := withPrivateServer(run.Args)
	if err != nil {
		return Plan{}, err
	}
	proxies := &opencodeProxies{run: run, settings: settings, origins: map[opencodeTarget]string{}}
	address, err := serveForNode(run, proxies)
	if err != nil {
		return Plan{}, err
	}
	dir, err := run.Dir()
	if err != nil {
		return Plan{}, err
	}
	if err := os.CopyFS(dir, adapters.Opencode()); err != nil {
		return Plan{}, fmt.Errorf("unpack the plugin: %w: set TMPDIR to a folder with free space", err)
	}
	content, err := withPlugin(os.Getenv(opencodeContent), filepath.Join(dir, "opencode"), address)
	return Plan{Args: args, Env: []string{opencodeContent + "=" + content}, Cleanup: proxies.close}, err
}

// withPrivateServer keeps a command away from the background service, which other terminals share.
func withPrivateServer(args arguments) ([]string, error) {
	command, at := opencodeCommand(args)
	switch {
	case command == "service" && !args.has("start", "restart"):
		return nil, ErrNoModelCalls
	case command == "service" || command == "pair" || args.has("--service", "--no-standalone", "--standalone=false"):
		return nil, Decline("its background service outlives this run: use `effort run opencode` or `effort run opencode serve`, which have a server of their own")
	case command == "acp" || command == "serve" || args.has("--standalone", "--standalone=true"):
		return args, nil
	case command != "run" && command != "mini":
		at = -1
	}
	return slices.Concat(args[:at+1], arguments{"--standalone"}, args[at+1:]), nil
}

// opencodeTarget is where opencode was about to send a request.
type opencodeTarget struct {
	Provider string `json:"provider"`
	Base     string `json:"base"`
}

// opencodeProxies answers the plugin with the origin of a proxy, and starts one for each target when it is first used.
type opencodeProxies struct {
	run      *Run
	settings opencodeConfig

	mu sync.Mutex
	// origins is nil once the run has ended.
	origins map[opencodeTarget]string
}

func (o *opencodeProxies) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const maxQuestion = 64 << 10
	var question struct {
		opencodeTarget
		Session string `json:"session"`
	}
	if err := json.NewDecoder(io.LimitReader(r.Body, maxQuestion)).Decode(&question); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	origin, err := o.origin(question.opencodeTarget)
	if err != nil {
		countUnroutedProvider(r.Context(), o.run, question.Session, question.Provider, err)
	}
	_ = json.NewEncoder(w).Encode(origin) // The plugin does without an answer.
}

func (o *opencodeProxies) origin(target opencodeTarget) (string, error) {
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

func (o *opencodeProxies) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.origins = nil
}
