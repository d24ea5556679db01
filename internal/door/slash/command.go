// Package slash carries out what the user or the model says about a conversation's routing.
// Every reply is phrased from the router's outlook, so it says what will really run.
package slash

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/store"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

// Runner carries commands out. It is safe for concurrent use.
type Runner struct {
	Router *router.Router
	Store  *store.Store
	// Config returns the settings in force, and Reload replaces them unless it fails.
	Config func() *config.Config
	Reload func() error
	// Prefix is how the user types a command: "/route" or "effort route".
	Prefix string
	// KeepsModel says that the client cannot be moved to another model, so none is offered or taken.
	KeepsModel bool
}

// Turn says whether a conversation's main loop is at work.
type Turn string

// Only a host inside the client knows. For the zero Turn a reply covers both cases.
const (
	Idle    Turn = "idle"
	Running Turn = "running"
)

// Request is a command that the user typed.
type Request struct {
	Conversation string `json:"-"`
	// Name is "route", "effort-router" or "effort-<level>", and Args is the rest of the line. "client" reports that
	// the client's own level or model was changed, with the new level in Args if that is known.
	Name string `json:"name"`
	Args string `json:"args"`
	Turn Turn   `json:"turn"`
	// Provider is that of the conversation's models, where the host knows it before the first request.
	Provider string `json:"provider"`
}

// Reply is the answer to a command.
type Reply struct {
	Text string `json:"text"`
	// Failed says that the command changed nothing, and Text why.
	Failed bool `json:"failed"`
}

// Run never fails: a mistake is a reply too.
func (r *Runner) Run(ctx context.Context, req Request) Reply {
	text, err := r.run(ctx, req)
	if err != nil {
		return failure(err)
	}
	return Reply{Text: clean(text)}
}

func failure(err error) Reply {
	return Reply{Text: clean(fmt.Sprintf("Nothing was changed: %v", err)), Failed: true}
}

// clean keeps quoted text from controlling the terminal.
func clean(text string) string { return report.CleanLines(strings.TrimSpace(text)) }

func (r *Runner) run(ctx context.Context, req Request) (string, error) {
	name := strings.ToLower(req.Name)
	if minimum, _ := policy.CutLevelCommand("/" + name); minimum != level.Unset {
		return r.setMinimum(ctx, req, minimum)
	}
	if name == "client" {
		told := policy.Correction{Level: level.FromWire(req.Args), At: time.Now()}
		err := r.Store.UpdateControls(ctx, req.Conversation, func(c *policy.Controls) { c.Client = told })
		if errors.Is(err, store.ErrPending) {
			// The user typed nothing of ours, so there is nobody to tell.
			return "", nil
		}
		return "", err
	}
	words := split(req.Args)
	switch {
	case name != "route" && name != "effort-router":
		return "", spelling.Unknown("command", req.Name, []string{"route", "effort-router", "effort-<level>"})
	case len(words) == 0 && name == "route":
		words = []string{"show"}
	case len(words) == 0:
		words = []string{"status"}
	}
	if words[0] == "wrong" {
		return r.wrong(ctx, req, words[1:])
	}
	act, isVerb := r.verbs(ctx, req)[words[0]]
	switch {
	case !isVerb:
		return r.setSticky(ctx, req, words)
	case len(words) > 1:
		return "", fmt.Errorf("%s takes nothing after it: type `%s %[1]s` alone", words[0], r.Prefix)
	default:
		return act()
	}
}

// verbs are the sub-commands that take no argument.
func (r *Runner) verbs(ctx context.Context, req Request) map[string]func() (string, error) {
	change := func(done string, change func(*policy.Controls)) func() (string, error) {
		return func() (string, error) { return r.change(ctx, req, done, change) }
	}
	mode := func(mode policy.Mode) func() (string, error) {
		return change("", func(c *policy.Controls) { c.SetMode(mode) })
	}
	return map[string]func() (string, error){
		"help":    func() (string, error) { return r.help(r.Router.SettingsFor(req.Conversation, "").Policy.Tables), nil }, //nolint:unparam // The map fixes the signature.
		"show":    func() (string, error) { return r.show(ctx, req) },
		"status":  func() (string, error) { return r.status(ctx, req) },
		"why":     func() (string, error) { return r.why(ctx, req) },
		"reload":  func() (string, error) { return r.reload(ctx, req) },
		"clear":   change("Cleared every level that you asked for.", func(c *policy.Controls) { c.Clear(time.Now()) }),
		"on":      change("", r.turnOn),
		"off":     mode(policy.Off),
		"shadow":  mode(policy.Shadow),
		"enforce": mode(policy.Enforce),
	}
}

// turnOn undoes every kind of off. It never starts spending: where no other mode is set, the result is shadow.
func (r *Runner) turnOn(c *policy.Controls) {
	c.Enabled = true
	if c.Mode == policy.Off {
		c.Mode = c.BeforeOff
	}
	if c.ModeUnder(r.Router.Settings().Policy) == policy.Off {
		c.Mode = policy.Shadow
	}
}

// setMinimum keeps the higher of two minimums that no request has come between.
func (r *Runner) setMinimum(ctx context.Context, req Request, minimum level.Level) (string, error) {
	f, err := r.forecast(ctx, req)
	if err != nil {
		return "", err
	}
	done := fmt.Sprintf("Minimum set: %s, for one turn.", minimum)
	if waiting := minimumInForce(f.next).Typed; waiting > minimum {
		done = fmt.Sprintf("The minimum stays at %s, the higher of the two. `%s clear` drops it.", waiting, r.Prefix)
		minimum = waiting
	}
	return r.change(ctx, req, done, func(c *policy.Controls) { c.Minimum = policy.Correction{Level: minimum, At: time.Now()} })
}

func (r *Runner) setSticky(ctx context.Context, req Request, words []string) (string, error) {
	settings := r.Router.SettingsFor(req.Conversation, "")
	o, err := r.Router.Outlook(ctx, step.Step{Conversation: req.Conversation, Kind: step.Prompt})
	if err != nil {
		return "", err
	}
	if o.Known && req.Provider == "" {
		req.Provider = settings.Catalog.Lookup(o.Model, time.Now()).Provider
	}
	route, err := r.parseRoute(words, req.Provider, settings.Policy.Tables)
	if err != nil {
		return "", err
	}
	done := fmt.Sprintf("Route set: %s, until `%s clear`.", route, r.Prefix)
	return r.change(ctx, req, done, func(c *policy.Controls) { c.Sticky = route })
}

// change stores what the user said, and tells what comes of it. With nothing done to report, it leads with the mode.
func (r *Runner) change(ctx context.Context, req Request, done string, change func(*policy.Controls)) (string, error) {
	return r.confirm(ctx, req, done, r.Store.UpdateControls(ctx, req.Conversation, change))
}

// confirm is the reply to an update of the controls that ended in err.
func (r *Runner) confirm(ctx context.Context, req Request, done string, err error) (string, error) {
	switch {
	case errors.Is(err, store.ErrPending):
		return lines(r.after(ctx, req, done), fmt.Sprintf("That holds while this agent runs, but is %v.", err)), nil
	case err != nil:
		return "", err
	}
	return r.after(ctx, req, done), nil
}

// after is the reply to a change that has been made, and says so even if the forecast fails.
func (r *Runner) after(ctx context.Context, req Request, done string) string {
	f, err := r.forecast(ctx, req)
	if err != nil {
		return lines(done, fmt.Sprintf("That is set, but what comes next is not known: %v", err))
	}
	if done == "" || f.next.Mode == policy.Off {
		done = lines(done, f.mode())
	}
	return lines(done, f.describe())
}

func (r *Runner) reload(ctx context.Context, req Request) (string, error) {
	if err := r.Reload(); err != nil {
		return "", fmt.Errorf("the config did not load, and the old one stays in force: %w", err)
	}
	cfg := r.Config()
	return lines("Reloaded "+cfg.Paths.Config+".", lines(cfg.Warnings...), r.after(ctx, req, "")), nil
}

// lines joins those that are not empty.
func lines(parts ...string) string {
	var text strings.Builder
	for _, part := range parts {
		if part = strings.TrimRight(part, "\n"); part != "" {
			text.WriteString(part + "\n")
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}
