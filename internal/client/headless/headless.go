// Package headless has a client do one turn at one level, with no terminal, and reads what came of it.
// It adds no permission to those that the user gave the client.
package headless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"effort/internal/app"
	"effort/internal/catalog"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/support/proctree"
	"effort/internal/support/shellword"
)

// Call is one turn to be done.
type Call struct {
	Dir, Prompt string
	Level       level.Level
	// Copy is the root of the copy of the user's project that Dir lies in, if it does.
	Copy string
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
	// Opened is its first level, and Billed the client's running total for it.
	Opened level.Level
	Billed float64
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

// BypassHeader keeps an `effort serve` on the way to the provider from routing a request.
const BypassHeader = "X-Effort-Bypass"

// Driver is what is particular to one client.
type Driver struct {
	// Reserved are the flags that would take the conversation, its output or its folder out of our hands.
	Reserved []string
	// AllowEdits is what a user adds to let the client edit files.
	AllowEdits string
	// PermissionFiles lie in a project, are often ignored by git, and may hold rules that deny.
	PermissionFiles []string
	// Model returns the client's own, as far as its arguments and settings say.
	Model func(launch.Args) string
	// Level returns the one that they set for that model, or Unset.
	Level func(args launch.Args, model string) level.Level
	// Resume, with a conversation's id added, are the arguments with which a user goes on with it.
	// ResumeHere does that for one that was held in another folder.
	Resume, ResumeHere []string
	Prepare            func(t *Turn) (launch.Plan, error)
	// Read takes one line of the client's output.
	Read func(t *Turn, event gjson.Result)
}

// Client is an installed client with the user's arguments for it. It does one call at a time.
type Client struct {
	Name, Path string
	Args       []string
	Driver     *Driver
}

// CheckArgs refuses the arguments that the driver reserves.
func (c *Client) CheckArgs() error {
	for _, arg := range c.Args {
		if flag, _, _ := strings.Cut(arg, "="); flag == "--" || slices.Contains(c.Driver.Reserved, flag) {
			return fmt.Errorf("effort has to control %s's conversation, output and folder: leave out %s", c.Name, flag)
		}
	}
	return nil
}

// Model returns the model that the client uses by itself, or nothing if only the client knows.
func (c *Client) Model() string {
	model := catalog.Unalias(c.Driver.Model(c.Args))
	if model == "" || model == "default" {
		return catalog.DefaultModel(c.Name)
	}
	return model
}

// UsualLevel returns the level that the client uses by itself. Medium stands in where that is not known.
func (c *Client) UsualLevel(models router.Catalog) level.Level {
	model := c.Model()
	return cmp.Or(c.Driver.Level(c.Args, model), models.Lookup(model, time.Now()).DefaultIn(c.Name), level.Medium)
}

// ResumeCommand returns what a user types in the project to go on with a conversation, which may have been in a copy.
func (c *Client) ResumeCommand(id string, inCopy bool) string {
	args := c.Driver.Resume
	if inCopy {
		args = c.Driver.ResumeHere
	}
	return shellword.Join(slices.Concat([]string{c.Name}, args, []string{id})...)
}

// EditAdvice tells the user how to let the client edit files.
func (c *Client) EditAdvice() string {
	return fmt.Sprintf("effort never widens %s's permissions: if it may not edit here, %s", c.Name, c.Driver.AllowEdits)
}

// Do runs one turn. The error is ctx's cause, ErrUnaffordable, or a failure of the client's, with a next step.
func (c *Client) Do(ctx context.Context, a *app.App, call Call) (Reply, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	call.Resume.Opened = call.Resume.Opened.Or(call.Level)
	t := &Turn{
		Call: call, Run: &launch.Run{App: a, Path: c.Path, Args: c.Args}, stop: stop, costs: map[string]float64{},
		Reply: Reply{Conversation: call.Resume, Model: call.Model, Level: call.Level},
	}
	defer t.Run.Close()
	plan, err := c.Driver.Prepare(t)
	if err != nil {
		return t.result(), fmt.Errorf("start %s: %w", c.Name, err)
	}

	var stderr proctree.Output
	events, stdout := io.Pipe()
	cmd := exec.Command(c.Path, plan.Args...)
	// On standard input no prompt can pass for a flag, or be too long for a command line.
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = call.Dir, strings.NewReader(call.Prompt), stdout, &stderr
	// A router that is installed in the client must leave the rung alone.
	cmd.Env = slices.Concat(cmd.Environ(), plan.Env, []string{config.Mode.Variable() + "=" + string(policy.Off)})
	read := make(chan struct{})
	go func() {
		defer close(read)
		t.readEvents(events, c.Driver.Read)
	}()
	code, err := proctree.Run(ctx, cmd)
	_ = stdout.Close()
	<-read
	// The last request's cost is in once the run's servers have stopped.
	t.Run.Close()

	switch {
	case err != nil && !errors.Is(err, errRefused):
		return t.result(), err
	case t.Failure != "":
		return t.result(), explainFailure(c.Name, t.Failure)
	case code != 0 && !t.RanOut:
		return t.result(), explainFailure(c.Name, fmt.Sprintf("exit code %d: %s", code, stderr.String()))
	}
	return t.result(), nil
}
