package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/store"
	"effort/internal/view/explain"
)

const (
	// ActiveWithin is how recent a conversation's last request must be for it to count as active.
	ActiveWithin = 30 * time.Minute
	// maxListed bounds a list of conversations in a message.
	maxListed = 10
)

// NothingYet is the empty state of every report.
const NothingYet = "No requests are recorded yet. Send your agent a prompt, after `effort setup` or through `effort run claude`."

// Conversation is what tells a user which conversation is meant.
type Conversation struct {
	store.Conversation
	Short string `json:"short"`
	// Prompt is the excerpt of the last typed prompt, where one was kept.
	Prompt string `json:"prompt,omitempty"`
	// Mode is the one set for this conversation if ModeSet, else that of its last request.
	Mode    policy.Mode `json:"mode"`
	ModeSet bool        `json:"mode_set"`
	// Usual and Sent are those of the main loop's last request.
	Usual level.Level `json:"usual"`
	Sent  level.Level `json:"sent"`

	ago  string
	goal policy.Goal
	// hasMainLoop is false for the conversations that a client opens only to ask for a title or the like.
	hasMainLoop bool
}

// String names the conversation on one line.
func (c Conversation) String() string {
	parts := []string{c.Short, c.Client, shortDir(c.Dir), c.ago}
	if c.Prompt != "" {
		parts = append(parts, quote(c.Prompt))
	}
	return Clean(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · "))
}

// List returns indented lines that name the conversations, each with its mode and the level that last went out.
func List(conversations []Conversation) string {
	var text strings.Builder
	for _, c := range conversations {
		fmt.Fprintf(&text, "  %s\n", c.withState())
	}
	return text.String()
}

func (c Conversation) withState() string {
	if !c.hasMainLoop {
		return c.String()
	}
	return Clean(fmt.Sprintf("%s · %s mode, last at %s", c, cmp.Or(c.Mode, "unknown"), levelName(c.Sent)))
}

func levelName(l level.Level) string { return explain.Level(l) }

// Conversations finds and names the conversations of a store, as they stood at one moment.
// It is not safe for concurrent use.
type Conversations struct {
	Store *store.Store
	Now   time.Time

	// all has the most recently active first.
	all   []store.Conversation
	short shortIDs
}

// LoadConversations reads the list of conversations. After an error it is empty, and still usable.
func LoadConversations(ctx context.Context, s *store.Store, now time.Time) (*Conversations, error) {
	cs := &Conversations{Store: s, Now: now, short: newShortIDs()}
	all, err := s.Conversations(ctx)
	if err != nil {
		return cs, err
	}
	cs.all = all
	for _, c := range all {
		cs.short.add(c.ID)
	}
	return cs, nil
}

// Empty reports whether the store has no conversations.
func (cs *Conversations) Empty() bool { return len(cs.all) == 0 }

// Find returns the one conversation that has the given id, or starts or ends with it.
func (cs *Conversations) Find(ctx context.Context, id string) (Conversation, error) {
	piece := typed(id)
	for _, matches := range []func(string) bool{
		func(other string) bool { return other == id },
		func(other string) bool { return typed(other) == piece },
		func(other string) bool {
			other = typed(other)
			return piece != "" && (strings.HasPrefix(other, piece) || strings.HasSuffix(other, piece))
		},
	} {
		found := cs.where(func(c store.Conversation) bool { return matches(c.ID) })
		if len(found) == 1 {
			return cs.describe(ctx, found[0])
		}
		if len(found) > 1 {
			candidates, err := cs.describeAll(ctx, found[:min(len(found), maxListed)])
			return Conversation{}, cmp.Or(err, chooseError(fmt.Sprintf("%.80q fits %d conversations", id, len(found)), candidates))
		}
	}
	return Conversation{}, fmt.Errorf("no conversation has the id %.80q: `effort status` lists the recent ones", id)
}

// Default returns the conversation that a command means when it names none: the one that it runs inside,
// else the latest in its directory, else the latest. It is nil when there is none.
func (cs *Conversations) Default(ctx context.Context, shell Shell) (*Conversation, error) {
	for _, fits := range []func(store.Conversation) bool{shell.isInside, shell.isHere, anywhere} {
		if found, err := cs.mainLoops(ctx, cs.where(fits), 1); err != nil {
			return nil, err
		} else if len(found) > 0 {
			return &found[0], nil
		}
	}
	return nil, nil
}

// Certain is Default for a command that changes something. It refuses to choose between active conversations.
func (cs *Conversations) Certain(ctx context.Context, shell Shell) (*Conversation, error) {
	chosen, err := cs.Default(ctx, shell)
	if err != nil || chosen == nil || shell.isInside(chosen.Conversation) {
		return chosen, err
	}
	// One that is active here rules out those in other directories, but not those whose directory is unknown.
	activeHere := shell.isHere(chosen.Conversation) && cs.isActive(chosen.Conversation)
	candidates, err := cs.mainLoops(ctx, cs.where(func(c store.Conversation) bool {
		return c.ID == chosen.ID || cs.isActive(c) && (!activeHere || c.Dir == "" || shell.isHere(c))
	}), maxListed)
	if err != nil || len(candidates) < 2 {
		return chosen, err
	}
	return nil, chooseError("more than one conversation could be meant", candidates)
}

// Recent returns the latest conversations.
func (cs *Conversations) Recent(ctx context.Context, limit int) ([]Conversation, error) {
	return cs.mainLoops(ctx, cs.all, limit)
}

// Active returns the conversations that made a request within ActiveWithin.
func (cs *Conversations) Active(ctx context.Context) ([]Conversation, error) {
	return cs.mainLoops(ctx, cs.where(cs.isActive), len(cs.all))
}

func (cs *Conversations) isActive(c store.Conversation) bool {
	// A time far ahead is from before the clock was set back.
	return cs.Now.Sub(c.Active).Abs() <= ActiveWithin
}

func anywhere(store.Conversation) bool { return true }

func (cs *Conversations) where(keep func(store.Conversation) bool) []store.Conversation {
	return slices.DeleteFunc(slices.Clone(cs.all), func(c store.Conversation) bool { return !keep(c) })
}

// mainLoops describes the first few conversations that a user took part in.
func (cs *Conversations) mainLoops(ctx context.Context, from []store.Conversation, limit int) ([]Conversation, error) {
	found := []Conversation{}
	for i := 0; i < len(from) && len(found) < limit; i++ {
		c, err := cs.describe(ctx, from[i])
		if err != nil {
			return nil, err
		}
		if c.hasMainLoop {
			found = append(found, c)
		}
	}
	return found, nil
}

func (cs *Conversations) describeAll(ctx context.Context, from []store.Conversation) (described []Conversation, err error) {
	described = make([]Conversation, len(from))
	for i := 0; i < len(from) && err == nil; i++ {
		described[i], err = cs.describe(ctx, from[i])
	}
	return described, err
}

func (cs *Conversations) describe(ctx context.Context, stored store.Conversation) (Conversation, error) {
	c := Conversation{Conversation: stored, Short: cs.short.of(stored.ID), ago: ago(stored.Active, cs.Now)}
	last, err := cs.Store.LastRequest(ctx, c.ID)
	if err != nil || last == nil {
		return c, err
	}
	_, controls, err := cs.Store.Load(ctx, router.Key{Conversation: c.ID})
	if err != nil {
		return c, err
	}
	c.hasMainLoop, c.Usual, c.Sent, c.goal = true, last.Usual, last.Sent, last.Goal
	c.Mode, c.ModeSet = cmp.Or(controls.Mode, last.Mode), controls.Mode != ""
	start, err := cs.Store.LastTypedTurnStart(ctx, c.ID)
	if start != nil {
		c.Prompt = start.Prompt
	}
	return c, err
}

func chooseError(problem string, candidates []Conversation) error {
	return fmt.Errorf("%s:\n%sname one, as in `--conversation %s`", problem, List(candidates), candidates[0].Short)
}
