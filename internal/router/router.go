// Package router decides the level of each model request: it loads state, asks the classifier,
// runs the policy and the price gate, and saves what it did.
package router

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// Settings are the parts of the user's configuration that the router reads.
type Settings struct {
	Policy policy.Settings
	// ShiftBudget is the dollars that one automatic change may cost in lost cache.
	ShiftBudget float64
	Catalog     Catalog
	Classifier  classify.Classifier
	// Fallback judges a prompt that Classifier, being a service, did not answer, and takes the checkpoints
	// that it cannot. It may be nil.
	Fallback classify.Classifier
	// ReadingWait bounds each of the two attempts at a checkpoint. Zero means 2.5 seconds.
	ReadingWait time.Duration
	// ModelSwitch lets a route move the main loop to another model.
	ModelSwitch bool
	// Excerpt prepares what a record may keep of a prompt. Nil keeps nothing.
	Excerpt func(prompt string) record.Excerpt
}

// Catalog gives what is known of a model on a given day.
type Catalog interface {
	Lookup(id string, on time.Time) catalog.Model
}

// Router is safe for concurrent use. Its fields must not change after the first call.
type Router struct {
	// Settings is called for each request, so that a reload takes effect at once.
	Settings func() Settings
	// PolicyIn returns the policy with that of a folder's project over it. An empty dir stands for the conversation's last.
	// It may be nil.
	PolicyIn func(conversation, dir string) policy.Settings
	Store    Store
	// Corrections may be nil, as in a replay.
	Corrections Corrections
	// Now is the clock. Nil means the real one.
	Now func() time.Time
	// Log receives faults of ours, never prompts. Nil discards them.
	Log *slog.Logger
	// Notify receives each Decision.Notice as soon as it is known, for doors that have no way to show one.
	// It may be nil.
	Notify func(conversation, notice string)
	// LevelAdvice returns a client's title and how its user makes it send a level, or nothing. It may be nil.
	LevelAdvice func(client string) (title, fix string)
	// Draw returns a number that is uniform in [0, 1), for the trial. Nil means a random one.
	Draw func() float64
	// Remote says that the clients are on other machines. A step's Dir is then recorded, and never opened.
	Remote bool

	locks      keyedLocks
	texts      turnTexts
	late       lateAnswers
	healthLock sync.Mutex
}

// Decision is the router's answer to a step. The door sends Plan.Level to Record.Model, and then calls Finish
// with Record.
type Decision struct {
	Record record.Record
	Plan   shift.Plan
	// Owed is the level to send if Plan's change cannot be stored: the user's word, or the way back to their usual
	// level. When it is Unset, the level in force stays.
	Owed level.Level
	// Urgent says that later requests depend on the state just saved. A door whose next request may
	// reach another process flushes the store before it ends the reply.
	Urgent bool
	// ActsMidTurn says that a change could be delivered on a step with no new input.
	// When it is false, a host need not wait for the decision on such a step.
	ActsMidTurn bool
	// Lease counts the generations, this one included, that the level holds for unless a tool fails or new
	// input comes. It is above 1 only with checkpoints.
	Lease int
	// Notice is for the user, and is given once.
	Notice string
}

// Decide never fails. After a panic it keeps the level in force, and without the store it gives only what the user is owed.
func (r *Router) Decide(ctx context.Context, st step.Step) (decision Decision) {
	started := time.Now()
	if st.Loop == "" {
		st.Loop = step.Main
	}
	rec := newRecord(st, r.now())
	if r.Remote {
		st.Dir = ""
	}
	defer func() {
		if fault := recover(); fault != nil {
			r.fault("decide", fmt.Errorf("panic: %v", fault))
			decision = unchanged(rec, st, "internal error")
		}
	}()

	defer r.locks.lock(keyOf(rec))()
	decision = r.decide(ctx, st, rec)
	decision.Record.Timings.Decide = milliseconds(time.Since(started))
	r.Store.SaveRecord(ctx, r.late.amend(decision.Record))
	return decision
}

// SettingsFor returns the settings for a conversation, in the project of dir or else in that of its last step.
func (r *Router) SettingsFor(conversation, dir string) Settings {
	settings := r.Settings()
	if r.PolicyIn != nil && !r.Remote {
		settings.Policy = r.PolicyIn(conversation, dir)
	}
	return settings
}

// unchanged is the decision for a step that the router could not judge.
func unchanged(rec record.Record, st step.Step, why string) Decision {
	inForce := st.Wire.InForce
	if !st.Wire.Unstated {
		inForce = inForce.Or(st.ClientLevel)
	}
	rec.Wanted, rec.Sent, rec.Delivery, rec.Source = inForce, inForce, shift.None, policy.SourceClient
	rec.Reason, rec.Note = why+": the level in force stays", policy.RouterNote(why)
	return Decision{Record: rec, Plan: shift.Plan{Level: inForce, Delivery: shift.None}, Lease: 1}
}

func newRecord(st step.Step, now time.Time) record.Record {
	return record.Record{
		ID:           record.NewID(now),
		Time:         now,
		Conversation: st.Conversation,
		Client:       st.Client,
		Dir:          st.Dir,
		Account:      st.Account,
		Loop:         st.Loop,
		Agent:        st.Agent,
		AgentType:    st.AgentType,
		Kind:         st.Kind,
		Model:        st.Model,
		ClientLevel:  st.ClientLevel,
		Interrupted:  st.Interrupted,
		FollowUp:     st.FollowUp,
	}
}

func keyOf(rec record.Record) Key { return Key{Conversation: rec.Conversation, Agent: rec.Agent} }

// now has no monotonic reading. That clock stands still while a laptop sleeps, and a provider's cache expires.
func (r *Router) now() time.Time {
	if r.Now == nil {
		return time.Now().Round(0)
	}
	return r.Now()
}

func (r *Router) fault(during string, err error) {
	if r.Log != nil {
		r.Log.Error("router fault", "during", during, "error", err)
	}
}

// readNote returns a note's value, which is zero if there is none. A store that cannot answer is logged.
func readNote[T any](ctx context.Context, r *Router, name string, now time.Time) (value T) {
	if _, err := r.Store.Note(ctx, name, now, &value); err != nil {
		r.fault("read a note", err)
	}
	return value
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
