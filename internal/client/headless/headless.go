// Package headless has a client do one turn at one level, with no terminal, and reads what came of it.
// It adds no permission to those that the user gave the client.
package headless

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"effort/internal/app"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/support/proctree"
	"effort/internal/support/spelling"
)

// Call is one turn to be done.
type Call struct {
	Dir, Prompt string
	Level       level.Level
	// Model is empty for the client's own.
	Model string
	// Resume is the conversation to go on with. The zero value starts one.
	Resume Conversation
	// ReadOnly takes the client's editing tools away.
	ReadOnly bool
	// Afford is told the turn's cost as it grows. The turn ends when it returns false.
	Afford func(cost float64) bool
}

// Conversation is what it takes to go on with one.
type Conversation struct {
	ID string
	// opened is its first level, and billed the client's running total for it.
	opened level.Level
	billed float64
}

// Reply is what came of a call, also of one that failed.
type Reply struct {
	Conversation Conversation
	Answer       string
	Model        string
	// Level is the one seen on the wire, or else the one asked for.
	Level level.Level
	// Cost is in dollars at list prices. It leaves out what has no known price, and Unpriced then says so.
	Cost     float64
	Unpriced bool
	// EditDenied says that the client refused one of the model's edits.
	EditDenied bool
}

// ErrUnaffordable ends a turn that Call.Afford refused.
var ErrUnaffordable = errors.New("the spending limit was reached")

// A driver is what is particular to one client.
type driver struct {
	// reserved are the flags that would take the conversation, its output or its folder out of our hands.
	reserved []string
	// allowEdits is what a user adds to let the client edit files.
	allowEdits string
	// model returns the client's own, as far as its arguments and settings say.
	model   func(args []string) string
	prepare func(t *turn) (launch.Plan, error)
	// read takes one line of the client's output.
	read func(t *turn, event gjson.Result)
}

var drivers = map[string]driver{}

// Names lists the clients that can be driven.
func Names() []string { return slices.Sorted(maps.Keys(drivers)) }

// Client is an installed client with the user's arguments for it. It does one call at a time.
type Client struct {
	installed launch.Client
	driver    driver
	args      []string
}

// Find looks a client up in PATH, and checks the user's arguments for it.
func Find(name string, args []string) (*Client, error) {
	name = strings.ToLower(name)
	d, known := drivers[name]
	if !known {
		return nil, fmt.Errorf("solve cannot drive %q: %s", name, spelling.Instead(name, Names()))
	}
	for _, arg := range args {
		if flag, _, _ := strings.Cut(arg, "="); flag == "--" || slices.Contains(d.reserved, flag) {
			return nil, fmt.Errorf("solve has to control %s's conversation, output and folder: leave out %s", name, flag)
		}
	}
	installed, err := launch.Find(name)
	return &Client{installed, d, args}, err
}

// Name returns the client's command.
func (c *Client) Name() string { return c.installed.Name }

// Model returns the model that the client will use, or nothing when only its own default says.
func (c *Client) Model() string { return c.driver.model(c.args) }

// EditAdvice tells the user how to let the client edit files.
func (c *Client) EditAdvice() string {
	return fmt.Sprintf("solve never widens %s's permissions: if it may not edit here, %s", c.Name(), c.driver.allowEdits)
}

// Do runs one turn. The error is ctx's cause, ErrUnaffordable, or a failure of the client's, with a next step.
func (c *Client) Do(ctx context.Context, a *app.App, call Call) (Reply, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	t := newTurn(call, &launch.Run{App: a, Path: c.installed.Path, Args: c.args}, stop)
	defer t.run.Close()
	plan, err := c.driver.prepare(t)
	if err != nil {
		return t.result(), fmt.Errorf("start %s: %w", c.Name(), err)
	}

	var stderr proctree.Output
	events, stdout := io.Pipe()
	cmd := exec.Command(c.installed.Path, plan.Args...)
	// On standard input no prompt can pass for a flag, or be too long for a command line.
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = call.Dir, strings.NewReader(call.Prompt), stdout, &stderr
	// A router that is installed in the client must leave the rung alone.
	cmd.Env = slices.Concat(cmd.Environ(), plan.Env, []string{config.Mode.Variable() + "=" + string(policy.Off)})
	read := make(chan struct{})
	go func() {
		defer close(read)
		t.readEvents(events, c.driver.read)
	}()
	code, err := proctree.Run(ctx, cmd)
	_ = stdout.Close()
	<-read
	// The last request's cost is in once the run's servers have stopped.
	t.run.Close()

	switch {
	case err != nil && !errors.Is(err, errRefused):
		return t.result(), err
	case t.failure != "":
		return t.result(), explainFailure(c.Name(), t.failure)
	case code != 0 && !t.ranOut:
		return t.result(), explainFailure(c.Name(), fmt.Sprintf("exit code %d: %s", code, stderr.String()))
	}
	return t.result(), nil
}
