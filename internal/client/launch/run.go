package launch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/door/listen"
	"effort/internal/router"
	"effort/internal/router/policy"
	"effort/internal/support/atomicfile"
	"effort/internal/support/spelling"
)

// Run is one start of a client. A recipe reads it, and gets from it the files and servers that last as long as the client.
type Run struct {
	App *app.App
	// Path is the client's program.
	Path string
	// Args are the user's arguments for the client.
	Args Args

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

// Unpack copies files into a folder in Dir, and returns that folder's path.
func (r *Run) Unpack(folder string, files fs.FS) (string, error) {
	return r.write(folder, func(path string) error { return os.CopyFS(path, files) })
}

// WriteFile writes a file in Dir, and returns its path.
func (r *Run) WriteFile(name string, text []byte) (string, error) {
	return r.write(name, func(path string) error { return atomicfile.Write(path, text) })
}

// WriteJSON is WriteFile for a value.
func (r *Run) WriteJSON(name string, value any) (string, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return r.WriteFile(name, text)
}

func (r *Run) write(name string, write func(path string) error) (string, error) {
	dir, err := r.Dir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	if err := write(path); err != nil {
		return "", fmt.Errorf("write the client's files: %w: set TMPDIR to a folder with free space", err)
	}
	return path, nil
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

// ServeForNode serves a handler until the run ends, and returns options for Node's http.request.
// It uses a private socket, except on Windows, where Node would take its path for a named pipe's.
func (r *Run) ServeForNode(handler http.Handler) (map[string]string, error) {
	if runtime.GOOS != "windows" {
		socket, err := r.ServeSocket(handler)
		return map[string]string{"socketPath": socket}, err
	}
	origin, err := r.ServeLoopback(handler)
	host, port, _ := net.SplitHostPort(strings.TrimPrefix(origin, "http://"))
	return map[string]string{"host": host, "port": port}, err
}

// Prepare returns the recipe's plan. When the recipe gives none, routed is false and the plan starts
// the client as the user typed it. The caller must Close the run either way.
func (r *Run) Prepare(ctx context.Context, client string, recipe Recipe) (plan Plan, routed bool) {
	asTyped := Plan{Args: slices.Clone(r.Args)}
	plan, err := r.follow(ctx, client, recipe)
	if err == nil {
		r.cleanup = plan.Cleanup
		if !plan.ShowsBill {
			plan.Notices = append(plan.Notices, r.App.Config().ProjectNotices()...)
		}
		return plan, true
	}
	if !errors.Is(err, ErrNoModelCalls) {
		asTyped.Notices = []string{r.Unrouted(ctx, client, err)}
	}
	return asTyped, false
}

// Unrouted counts a run that cannot be routed, and returns what to tell the user.
// The error reads "cause: fix", as those of Decline do.
func (r *Run) Unrouted(ctx context.Context, client string, why error) (notice string) {
	cause, fix := spelling.Split(why.Error())
	r.CountUnrouted(ctx, router.Unrouted{Client: client, Cause: cause, Fix: fix})
	return fmt.Sprintf("%s runs unrouted: %v", client, why)
}

// CountUnrouted shows in status and doctor what enforce mode could not route.
func (r *Run) CountUnrouted(ctx context.Context, unrouted router.Unrouted) {
	if config.Mode.Get(r.App.Config()) == policy.Enforce {
		r.App.Router.NoteUnrouted(ctx, unrouted)
	}
}

func (r *Run) follow(ctx context.Context, client string, recipe Recipe) (plan Plan, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			r.App.Log.Error("recipe fault", "client", client, "panic", fault)
			err = fmt.Errorf("effort has a fault: see %s", r.App.Config().Paths.Log())
		}
	}()
	return recipe(ctx, r)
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
