package router

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"effort/internal/router/policy"
	"effort/internal/router/record"
)

// subject is what a question to a service is about.
type subject int

const (
	newInput subject = iota
	secondLook
	checkpointReading
)

// job is a question to a classifier service.
type job struct {
	about subject
	// ask makes the call, with no lock held unless the request waits. It returns what to do with the result.
	ask   func(context.Context) (apply func(*request))
	waits bool
	// deadline, when set, ends the request's wait.
	deadline time.Time
}

// setsPick reports whether the answer replaces the turn's pick, and so is made obsolete by a newer one.
func (j job) setsPick(req *request) bool {
	return j.about == secondLook || j.about == newInput && req.facts.Step.StartsTurn()
}

// run does the job now if the request waits for it. Otherwise the answer reaches the state and the record later.
func (r *Router) run(ctx context.Context, req *request, j job) {
	if j.waits {
		if !j.deadline.IsZero() {
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, j.deadline)
			defer cancel()
		}
		j.ask(ctx)(req)
		if j.setsPick(req) {
			req.state.Judged = req.record.ID
		}
		return
	}
	asked, key := *req, keyOf(req.record)
	ctx = context.WithoutCancel(ctx)
	done := r.late.start(question{key, j.about}, req.record.ID)
	go func() {
		defer done()
		defer func() {
			if fault := recover(); fault != nil {
				r.fault("late answer", fmt.Errorf("panic: %v", fault))
			}
		}()
		apply := j.ask(ctx)
		defer r.locks.lock(key)()
		if err := r.applyLate(ctx, &asked, j, apply); err != nil {
			r.fault("late answer", err)
		}
	}()
}

func (r *Router) applyLate(ctx context.Context, req *request, j job, apply func(*request)) error {
	key := keyOf(req.record)
	current, err := r.Store.State(ctx, key)
	if err != nil {
		return err
	}
	req.stale = current.Policy.Turn.Number != req.state.Policy.Turn.Number || j.setsPick(req) && current.Judged > req.record.ID
	if req.stale {
		// The answer still belongs in its own record.
		req.state.Notice = current.Notice
		apply(req)
		current.Notice = req.state.Notice
	} else {
		req.state = current
		apply(req)
		if j.setsPick(req) {
			req.state.Judged = req.record.ID
		}
		current = req.state
	}
	r.Store.SaveState(ctx, key, current)

	if rec, saved := r.late.answer(req.record.ID, req.amendment(j.about)); saved {
		r.Store.SaveRecord(ctx, rec)
	}
	return nil
}

// amendment returns the edit that brings a late answer into the record of the request that asked.
func (req *request) amendment(about subject) func(*record.Record) {
	var resolved resolution
	resolved.acting, resolved.enforced = policy.Choose(req.state.Policy, req.facts)
	resolved.acting.Level, resolved.enforced.Level = req.snap(resolved.acting.Level), req.snap(resolved.enforced.Level)
	resolved.plan.Level = resolved.acting.Level
	answered := req.record
	req.describePick(&answered, resolved)
	shadow := req.facts.Mode() == policy.Shadow
	return func(rec *record.Record) {
		// A prompt's verdict and a reading can be outstanding for one record, and come in either order.
		failure := cmp.Or(answered.Judging.Failure, rec.Judging.Failure)
		if about == checkpointReading {
			rec.Checkpoint = answered.Checkpoint
		} else {
			rec.Verdict, rec.Judging = answered.Verdict, answered.Judging
		}
		rec.Judging.Failure = failure
		// In enforce mode the record goes on saying why the request went out as it did.
		if shadow {
			rec.Wanted, rec.Source, rec.Reason, rec.Note = answered.Wanted, answered.Source, answered.Reason, answered.Note
		}
	}
}

// Wait returns once no answer is outstanding, or the context ends. Call it before closing the store.
func (r *Router) Wait(ctx context.Context) {
	r.late.mu.Lock()
	idle := r.late.idle
	r.late.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-ctx.Done():
		}
	}
}

// maxLate bounds the records that can still be amended. One must outlast its answer, since the door finishes the
// request with the record as it was decided.
const maxLate = 1024

// lateAnswers tracks the questions that no request waits for.
type lateAnswers struct {
	mu      sync.Mutex
	asking  map[question]int
	records *lru.Cache[string, *lateRecord]
	// idle is closed when the last question is over.
	idle chan struct{}
}

type question struct {
	loop  Key
	about subject
}

type lateRecord struct {
	latest record.Record
	edits  []func(*record.Record)
}

func (l *lateAnswers) start(key question, id string) (done func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.asking == nil {
		l.asking = map[question]int{}
		l.records, _ = lru.New[string, *lateRecord](maxLate) // fails only for a size below 1
	}
	if len(l.asking) == 0 {
		l.idle = make(chan struct{})
	}
	l.asking[key]++
	l.records.ContainsOrAdd(id, &lateRecord{})
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.asking[key]--; l.asking[key] == 0 {
			delete(l.asking, key)
		}
		if len(l.asking) == 0 {
			close(l.idle)
		}
	}
}

func (l *lateAnswers) pending(loop Key, about subject) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.asking[question{loop, about}] > 0
}

// amend returns the record with the answers that have come for it, and keeps it for those still to come.
func (l *lateAnswers) amend(rec record.Record) record.Record {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.records == nil {
		return rec
	}
	if late, found := l.records.Peek(rec.ID); found {
		late.latest = rec
		for _, edit := range late.edits {
			edit(&late.latest)
		}
		return late.latest
	}
	return rec
}

// answer adds an edit to a record, and returns the record as it now stands.
func (l *lateAnswers) answer(id string, edit func(*record.Record)) (rec record.Record, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	late, found := l.records.Peek(id)
	if !found || late.latest.ID == "" {
		return rec, false
	}
	late.edits = append(late.edits, edit)
	edit(&late.latest)
	return late.latest, true
}
