package launch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/door/listen"
	"effort/internal/door/proxy"
	"effort/internal/router"
	"effort/internal/router/policy"
	"effort/internal/support/spelling"
)

// Run is one start of a client. A recipe reads it, and borrows from it what has to last as long as the client.
type Run struct {
	App *app.App
	// Path is the client's program.
	Path string
	// Args are the user's arguments for the client.
	Args []string

	dir     string
	servers []*listen.Server
	cleanup func()
}

// Dir returns a folder that only the user can enter. It is removed when the run ends.
func (r *Run) Dir() (string, error) {
	if r.dir == "" {
		dir, err := os.MkdirTemp("", "effort-")
		if err != nil {
			return "", fmt.Errorf("make a temporary folder: %w: set TMPDIR to one that you can write to", err)
		}
		r.dir = dir
	}
	return r.dir, nil
}

// ServeSocket serves a handler on a unix socket in Dir until the run ends, and returns the socket's path.
func (r *Run) ServeSocket(handler http.Handler) (string, error) {
	dir, err := r.Dir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, fmt.Sprintf("%d.sock", len(r.servers)))
	listener, err := net.Listen("unix", path)
	if err != nil {
		return "", fmt.Errorf("%w: set TMPDIR to a short path on a local disk", err)
	}
	r.servers = append(r.servers, listen.Start(listener, handler, r.App.Log))
	return path, nil
}

// ServeLoopback serves a handler on a free loopback port until the run ends, behind listen.Guard.
// It returns the origin, such as "http://127.0.0.1:49152".
func (r *Run) ServeLoopback(handler http.Handler) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("%w: allow effort to listen on 127.0.0.1", err)
	}
	r.servers = append(r.servers, listen.Start(listener, listen.Guard(handler), r.App.Log))
	return "http://" + listener.Addr().String(), nil
}

// Proxy returns a proxy for the run's client. Recipes build theirs here alone.
func (r *Run) Proxy(options proxy.Options) http.Handler {
	return proxy.New(r.App.Router, r.App.Store, r.App.Config, options)
}

// Prepare returns the recipe's plan. When the recipe gives none, routed is false and the plan starts
// the client as the user typed it. The caller must Close the run either way.
func (r *Run) Prepare(ctx context.Context, recipe Recipe) (plan Plan, routed bool) {
	asTyped := Plan{Args: slices.Clone(r.Args)}
	plan, err := r.follow(ctx, recipe)
	if err == nil {
		r.cleanup = plan.Cleanup
		if !plan.ShowsBill {
			plan.Notices = append(plan.Notices, r.App.Config().ProjectNotices()...)
		}
		return plan, true
	}
	if !errors.Is(err, ErrNoModelCalls) {
		asTyped.Notices = []string{r.Unrouted(ctx, recipe.Name, err)}
	}
	return asTyped, false
}

// Unrouted counts a run that cannot be routed, and returns what to tell the user.
// The error reads "cause: fix", as those of Decline do.
func (r *Run) Unrouted(ctx context.Context, client string, why error) (notice string) {
	if config.Mode.Get(r.App.Config()) == policy.Enforce {
		cause, fix := spelling.Split(why.Error())
		r.App.Router.NoteUnrouted(ctx, router.Unrouted{Client: client, Cause: cause, Fix: fix})
	}
	return fmt.Sprintf("%s runs unrouted: %v", client, why)
}

func (r *Run) follow(ctx context.Context, recipe Recipe) (plan Plan, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			r.App.Log.Error("recipe fault", "client", recipe.Name, "panic", fault)
			err = fmt.Errorf("effort has a fault: see %s", r.App.Config().Paths.Log())
		}
	}()
	if recipe.Name == "claude" && config.Via.Get(r.App.Config()) == "proxy" {
		return prepareClaudeProxy(ctx, r)
	}
	return recipe.Prepare(ctx, r)
}

// Close ends the run. Requests still in flight get a moment to finish, so that their records are complete.
func (r *Run) Close() {
	if r.cleanup != nil {
		r.cleanup()
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for _, server := range r.servers {
		server.Stop(ctx)
	}
	if r.dir != "" {
		_ = os.RemoveAll(r.dir)
	}
	r.dir, r.servers, r.cleanup = "", nil, nil
}
