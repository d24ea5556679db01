package router

import (
	"context"
	"slices"
	"time"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
)

const (
	defaultReadingWait = 2500 * time.Millisecond
	readingAttempts    = 2
	recentReplies      = 96
)

// checkpoint takes a reading before the request, if one is due.
func (r *Router) checkpoint(ctx context.Context, req *request, seen turnText) {
	reader, reads := req.settings.Classifier.(classify.Checkpointer)
	service, remote := req.settings.Classifier.(classify.Service)
	if !reads {
		reader, reads = req.settings.Fallback.(classify.Checkpointer)
		remote = false
	}
	// With one reading at a time, a slow one cannot overwrite a newer.
	if !reads || remote && (req.record.Judging.Failure != nil || r.late.pending(keyOf(req.record), checkpointReading) || r.Paused(ctx, service) != nil) {
		return
	}
	offered := req.offered()
	state, due := req.state.Policy.Checkpoint(req.facts, len(offered) > 1 && r.canDeliver(ctx, req, offered))
	req.state.Policy = state
	if !due {
		return
	}
	view, wait := req.view(seen, offered), req.settings.readingWait()
	if remote && view.Prompt == "" {
		in, _ := r.turnInput(ctx, req, seen)
		view.Prompt = in.Prompt
	}
	r.run(ctx, req, job{about: checkpointReading, waits: !remote || req.waits(), ask: func(asking context.Context) func(*request) {
		reading, failure := r.read(asking, reader, view, wait)
		return func(req *request) {
			req.state.Policy = req.state.Policy.Read(req.facts, reading)
			req.record.Checkpoint = &record.Checkpoint{Bar: req.settings.Policy.Bar(), Missed: reading == nil}
			if reading != nil {
				req.record.Checkpoint.Reading = *reading
				r.tell(ctx, req, reading.Call.Doubt)
			}
			r.fail(ctx, req, failure)
		}
	}})
}

func (r *Router) read(ctx context.Context, reader classify.Checkpointer, view classify.View, wait time.Duration) (*classify.Reading, *classify.Failure) {
	var failure *classify.Failure
	for range readingAttempts {
		var reading classify.Reading
		failure = r.attempt(func() (err error) {
			ctx, cancel := context.WithTimeout(ctx, wait)
			defer cancel()
			reading, err = reader.Checkpoint(ctx, view)
			return err
		})
		if failure == nil {
			return &reading, nil
		}
	}
	return nil, failure
}

// offered lists the levels of the band that the model takes.
func (req *request) offered() (levels []level.Level) {
	band := req.state.Policy.Band(req.facts)
	for l := band.Floor; l <= band.Ceiling; l++ {
		if req.snap(l) == l {
			levels = append(levels, l)
		}
	}
	return levels
}

// canDeliver reports whether any of the levels could replace the one in force at this step.
func (r *Router) canDeliver(ctx context.Context, req *request, levels []level.Level) bool {
	st := req.facts.Step
	if st.Wire.Fixed && req.facts.Mode() == policy.Enforce {
		return false
	}
	change := r.change(ctx, req, policy.Choice{Usual: req.state.Policy.Usual[st.Model].Or(st.ClientLevel)})
	return slices.ContainsFunc(levels, func(l level.Level) bool {
		change.Wanted = l
		return shift.Decide(change).Changes()
	})
}

func (req *request) view(seen turnText, offered []level.Level) classify.View {
	st, state := req.facts.Step, req.state.Policy
	view := classify.View{
		Kind: st.Kind, Prompt: seen.prompt, Input: st.Messages, Replies: seen.replies, Calls: seen.calls,
		Generation: state.Turn.Requests - 1, Window: state.Windows, Recent: req.state.Recent,
		Offered: offered, Turn: state.Band(req.facts).Clamp(state.Turn.Started.Or(st.ClientLevel)),
	}
	view.Current, view.Bar = state.Turn.Checkpoint.Or(view.Turn), req.settings.Policy.Bar()
	if st.StartsTurn() {
		return view
	}
	view.NewCalls = min(len(st.Tools), len(seen.calls))
	view.NewFailures = st.FailedTools()
	return view
}
