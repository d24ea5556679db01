// Package setup turns the audit's advice into changes to the user's files, makes them, and undoes them.
package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"effort/internal/client"
	"effort/internal/client/install"
	"effort/internal/config"
	"effort/internal/measure/advice"
	"effort/internal/router/policy"
	"effort/internal/support/settingsfile"
)

// Input is what a plan is made from.
type Input struct {
	Config *config.Config
	// Clients are those that the user has.
	Clients []client.Client
	Advice  advice.Advice
	Goal    policy.Goal
	// Only, if set, is the one action to take.
	Only advice.ID
	// Shell is the one that gets functions. Empty is the user's own.
	Shell string
}

// Plan is what setup offers. Its JSON form is the output of "effort setup --json".
type Plan struct {
	Clients []string    `json:"clients"`
	Goal    policy.Goal `json:"goal"`
	Offers  []Offer     `json:"actions"`
	// LeftAlone names each client's settings file that cannot be changed, and says why.
	LeftAlone []string `json:"left_alone"`
	// Applied says that the accepted offers were carried out. Failures are then those changes that were not made.
	Applied  bool     `json:"applied"`
	Failures []string `json:"failures"`
	// Steps are those left to the user.
	Steps []string `json:"steps"`

	in Input
}

// Offer is one thing that the user can accept.
type Offer struct {
	ID    advice.ID `json:"id"`
	Title string    `json:"title"`
	// Saving is nil without history to estimate it from.
	*advice.Saving
	Why  string `json:"why,omitempty"`
	Risk string `json:"risk"`
	// Accepted starts as what --yes takes.
	Accepted bool     `json:"accepted"`
	Changes  []Change `json:"changes"`
	Steps    []string `json:"steps,omitempty"`
	// Command takes this action alone.
	Command string `json:"command,omitempty"`
}

// Change is a new value for a key, or else something that an install adds.
type Change struct {
	// Client is empty for effort's own config.
	Client string           `json:"client,omitempty"`
	Path   string           `json:"path"`
	Key    settingsfile.Key `json:"key,omitempty"`
	// Before and After are as the file writes them. Before is empty for a new key.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Adds   string `json:"adds,omitempty"`
}

// Found returns the clients that are in PATH, have settings, or are among those with a history.
func Found(all []client.Client, withHistory []string) []client.Client {
	return slices.DeleteFunc(slices.Clone(all), func(c client.Client) bool {
		if c.Settings.File != nil {
			if _, err := os.Stat(c.Settings.File()); err == nil {
				return false
			}
		}
		return !inPath(c) && !slices.Contains(withHistory, c.Name)
	})
}

func inPath(c client.Client) bool {
	_, err := c.LookPath(c.Name)
	return err == nil
}

// installed lists the clients to install into. One that is not in PATH may still come with an editor.
func (p *Plan) installed() []client.Client {
	return slices.DeleteFunc(slices.Clone(p.in.Clients), func(c client.Client) bool { return c.Install.Add == nil && !inPath(c) })
}

// NewPlan reads the user's files, and changes none.
func NewPlan(in Input) *Plan {
	p := &Plan{Goal: in.Goal, Clients: []string{}, Offers: []Offer{}, LeftAlone: []string{}, Failures: []string{}, Steps: []string{}, in: in}
	saved := p.readClients()
	for _, action := range slices.Concat(in.Advice.Actions, in.Advice.Taken) {
		// Whoever wants better answers is offered nothing that could make them worse.
		if !isRouting(action.ID) && (action.ID == in.Only || in.Only == "" && (action.Safe || in.Goal == policy.Save)) {
			p.Offers = append(p.Offers, p.offer(action, saved))
		}
	}
	if in.Only == "" || isRouting(in.Only) {
		p.Offers = append(p.Offers, p.routing())
	}
	return p
}

// readClients returns the settings of each client whose file can be changed.
func (p *Plan) readClients() map[string]*settingsfile.File {
	saved := map[string]*settingsfile.File{}
	for _, c := range p.in.Clients {
		p.Clients = append(p.Clients, c.Name)
		if c.Settings.File == nil {
			continue
		}
		var err error
		if saved[c.Name], err = readSettings(c.Settings.File()); err != nil {
			p.LeftAlone = append(p.LeftAlone, fmt.Sprintf("%s is left alone, because %v.", short(c.Settings.File()), err))
		}
	}
	return saved
}

// Applied reports whether setup has put an action into the clients' own settings, and it is still there.
// Settings that merely agree with it do not count: the logs then show that something overrides them.
func Applied(paths config.Paths, clients []client.Client, action advice.Action) bool {
	j, err := readJournal(paths)
	if err != nil || !slices.ContainsFunc(j.Entries, func(e entry) bool { return e.Action == action.ID }) {
		return false
	}
	p := &Plan{in: Input{Clients: clients}}
	offer := p.offer(action, p.readClients())
	return len(offer.Changes)+len(offer.Steps) == 0
}

// isRouting reports whether an action is taken by switching routing on.
func isRouting(id advice.ID) bool { return id == advice.Routing || id == advice.Subagents }

// readSettings refuses what the clients would: they read strict JSON.
func readSettings(path string) (*settingsfile.File, error) {
	file, err := settingsfile.Read(path)
	if err != nil {
		return nil, err
	}
	if document, is := file.Document.(*settingsfile.JSON); is && !document.IsStrict() {
		return nil, errors.New("it cannot be parsed (JSON has no comments or trailing commas)")
	}
	return file, nil
}

func (p *Plan) offer(action advice.Action, saved map[string]*settingsfile.File) Offer {
	offer := Offer{
		ID: action.ID, Title: action.Title, Saving: &action.Saving, Why: action.Why, Risk: action.Risk, Command: action.Command,
		Accepted: action.Safe || action.ID == p.in.Only, Changes: []Change{},
	}
	if action.AssumedLevel {
		offer.Why += " Your logs mostly record no level, so the agent's default is assumed."
	}
	wish := install.Wish{Level: action.Level, LifetimeSeconds: action.LifetimeSeconds, WindowTokens: action.WindowTokens}
	for _, c := range p.in.Clients {
		switch file := saved[c.Name]; {
		case !slices.Contains(action.Clients, c.Name):
		case c.Settings.File == nil:
			offer.Steps = append(offer.Steps, fmt.Sprintf("For %s, set this in the client itself.", c.Title))
		case file == nil:
			offer.Steps = append(offer.Steps, fmt.Sprintf("Correct %s, and run `%s`.", short(c.Settings.File()), action.Command))
		default:
			values, byHand := c.Settings.Grant(file, wish)
			offer.set(c.Name, file, values...)
			if byHand != "" {
				offer.Steps = append(offer.Steps, byHand)
			}
		}
	}
	return offer
}

// set adds the values that the file does not have yet.
func (o *Offer) set(client string, file *settingsfile.File, values ...install.Value) {
	for _, value := range values {
		if before := file.Get(value.Key); !same(before, value.Text) {
			o.Changes = append(o.Changes, Change{Client: client, Path: file.Path, Key: value.Key, Before: before, After: value.Text})
		}
	}
}

// same forgives the kind of quotes, which a formatter may change.
func same(a, b string) bool { return strings.Trim(a, `"'`) == strings.Trim(b, `"'`) }

var goalOffers = map[policy.Goal]Offer{
	policy.Save: {
		Title: "Route your agents: easy turns and subagents run at a lower level",
		Risk:  advice.RoutingRisk,
	},
	policy.Balanced: {
		Title: "Route your agents: hard turns run one level higher, as far as high, and easy ones lower",
		Risk:  "Some. A turn that only looks easy gets less thought. At medium or low the bill grows.",
	},
	policy.Quality: {
		Title: "Route your agents: hard turns run higher, as far as xhigh",
		Risk:  "None, since no turn runs below your usual level. The bill grows.",
	},
}

// routingSaving is nil where the audit finds too little to name.
func (p *Plan) routingSaving() (saving *advice.Saving, why string) {
	saving = p.in.Advice.Routed
	switch {
	case saving == nil:
		return nil, ""
	case saving.Percent.High < 1:
		return nil, "On your past conversations this would have saved next to nothing."
	case slices.ContainsFunc(p.Offers, func(o Offer) bool { return o.ID == advice.Level }):
		return saving, "That overlaps with a lower usual level, so the two do not add up."
	default:
		return saving, ""
	}
}

// routing switches the router on, and installs it into the clients.
func (p *Plan) routing() Offer {
	offer, cfg := goalOffers[p.Goal], p.in.Config
	offer.ID, offer.Accepted, offer.Changes = advice.Routing, true, []Change{}
	if p.Goal == policy.Save {
		offer.Saving, offer.Why = p.routingSaving()
	}
	if raise := p.in.Advice.Raise; raise != nil && raise.Goal == p.Goal {
		offer.Risk += fmt.Sprintf(" For you that is an estimated %+.0f%% to %+.0f%%.", raise.CostPercent.Low, raise.CostPercent.High)
	}

	file, err := readSettings(cfg.Paths.Config)
	if err != nil {
		offer.Steps = append(offer.Steps, fmt.Sprintf("Correct %s, because %v.", cfg.Paths.Config, err))
		return offer
	}
	set := func(setting config.Info, value string) {
		offer.set("", file, install.Value{Key: settingsfile.Key{setting.Key}, Text: strconv.Quote(value)})
		if origin := cfg.Origin(setting.Key); origin.Source == config.FromVariable && !strings.EqualFold(cfg.Variable(origin.Name), value) {
			offer.Steps = append(offer.Steps, fmt.Sprintf("%s overrides the saved %s: remove it from your shell.", origin, setting.Key))
		}
	}
	set(config.Mode.Info, string(policy.Enforce))
	set(config.Goal.Info, string(p.Goal))
	hasPlugin := func(c client.Client) bool { return c.Install.NoFunction }
	if file.Get(settingsfile.Key{config.Headless.Key}) == "" && slices.ContainsFunc(p.installed(), hasPlugin) {
		// The estimates include headless runs, and a shell function routes those of every other client.
		offer.set("", file, install.Value{Key: settingsfile.Key{config.Headless.Key}, Text: "true"})
		offer.Steps = append(offer.Steps, "With headless, runs of `claude -p` are routed too.")
	}
	if p.in.Only == advice.Subagents && config.Subagents.Get(cfg) == "off" {
		set(config.Subagents.Info, "auto")
	}
	if origin := cfg.Origin(config.Goal.Key); filepath.Base(origin.Name) == config.ProjectFile && config.Goal.Get(cfg) != p.Goal {
		offer.Steps = append(offer.Steps, fmt.Sprintf("This project keeps the goal %s, from %s.", config.Goal.Get(cfg), short(origin.Name)))
	}
	if !config.Enabled.Get(cfg) {
		offer.Steps = append(offer.Steps, fmt.Sprintf("Nothing is routed while enabled is false: remove it from %s.", cfg.Origin(config.Enabled.Key)))
	}
	for _, c := range p.installed() {
		for _, addition := range c.Install.Additions(c.Name, p.in.Shell) {
			offer.Changes = append(offer.Changes, Change{Client: c.Name, Path: addition.Path, Adds: addition.What})
		}
	}
	return offer
}
