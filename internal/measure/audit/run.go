package audit

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"effort/internal/catalog"
	"effort/internal/client/transcript"
	"effort/internal/measure/advice"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// Run audits the files. It writes nothing and sends nothing. The only error is the context's.
//
// It reads them twice. The first pass counts every request. The second, which needs to know the models in use now
// and which conversations to sample, sends requests through the router.
func Run(ctx context.Context, in Input) (Audit, error) {
	r := newRun(in)
	if err := r.count(ctx); err != nil {
		return Audit{}, err
	}
	r.history.UseCurrentModels(r.listedModels(), catalog.Date())
	if !in.SkipRouting {
		if err := r.judge(ctx); err != nil {
			return Audit{}, err
		}
	}
	return r.finish(), nil
}

type run struct {
	Input
	sums    *tally
	picks   *pickTally
	history advice.History
	// sources is parallel to history.
	sources    []*source
	candidates map[string]*candidate
	models     map[string]*catalog.Model
}

// source says where a loop's requests are, so that the second pass can find them.
type source struct {
	loop      *advice.Loop
	path      string
	candidate *candidate
	keys      []transcript.Key
	// early counts the requests that came before the candidate had more turns than a sample may hold.
	early int
}

func newRun(in Input) *run {
	in.Progress = cmp.Or(in.Progress, new(Progress))
	return &run{
		Input: in, sums: newTally(), picks: newPickTally(in.Settings.Policy.Goal),
		candidates: map[string]*candidate{}, models: map[string]*catalog.Model{},
	}
}

func (r *run) count(ctx context.Context) (err error) {
	start := func() func(transcript.Request) *entry {
		file := &reading{catalog: r.Settings.Catalog}
		return func(request transcript.Request) *entry {
			if !r.Filter.Takes(request.Step.Client, request.Step.Dir) {
				return nil
			}
			return file.step(request)
		}
	}
	type loopName struct {
		path, conversation, agent string
		kind                      step.Loop
	}
	loops := map[loopName]*source{}
	options := transcript.Options{Formats: r.Formats, EvidenceOnly: true, BytesRead: &r.Progress.BytesRead}
	read, err := transcript.Scan(ctx, r.Files, options, start, func(e *entry) {
		if e == nil || e.at.Before(r.Filter.Since) {
			r.sums.Filtered++
			return
		}
		r.sums.add(e)
		name := loopName{e.path, e.conversation, e.agent, e.loop}
		if loops[name] == nil {
			loops[name] = r.openLoop(e)
		}
		r.keep(loops[name], e)
	})
	r.sums.Read = read
	return err
}

func (r *run) openLoop(e *entry) *source {
	// The id leaves the folder out, so that moving the logs does not change the sample.
	id := e.conversation + " " + strings.SplitN(filepath.Base(e.path), ".", 2)[0]
	s := &source{loop: &advice.Loop{Client: e.client, Kind: e.loop}, path: e.path, candidate: slot(r.candidates, id)}
	s.candidate.id, s.candidate.conversation = id, e.conversation
	r.history, r.sources = append(r.history, s.loop), append(r.sources, s)
	return s
}

func (r *run) keep(s *source, e *entry) {
	if r.models[e.model] == nil {
		// Advice is for the future, so it takes the latest prices.
		r.models[e.model] = new(r.Settings.Catalog.Lookup(e.model, slices.MaxFunc([]time.Time{catalog.Date(), e.at}, time.Time.Compare)))
	}
	s.keys = append(s.keys, e.key)
	s.loop.Requests = append(s.loop.Requests, advice.Request{
		At: e.at, Model: r.models[e.model], Tier: e.usage.Tier, Level: e.level, Assumed: e.assumed,
		Input: int32(e.usage.Input), Written: int32(e.usage.CacheWrite), Read: int32(e.usage.CacheRead), Output: int32(e.usage.Output),
		Lost: int32(e.loss.tokens), Expired: e.loss.cause == CauseIdle, Compacted: e.compacted, LongLived: e.longLived,
		StartsTurn: e.startsTurn, Typed: e.typed,
	})
	s.candidate.cost += e.cost.total()
	if e.needsJudging {
		s.candidate.turns++
	}
	if s.candidate.turns <= mostOfOne(r.TurnBudget) {
		s.early++
	}
}

func (r *run) listedModels() (models []*catalog.Model) {
	for _, id := range catalog.Builtin().IDs() {
		models = append(models, new(r.Settings.Catalog.Lookup(id, catalog.Date())))
	}
	return models
}

// sampled is a request that the second pass is to route.
type sampled struct {
	path    string
	request *advice.Request
	weight  float64
}

func (r *run) judge(ctx context.Context) error {
	wanted, files := r.sample()
	settings := r.Settings
	settings.Classifier = &judgeOnce{classifier: settings.Classifier}
	settings.Policy.Mode, settings.Policy.Disabled, settings.Policy.Trial = policy.Enforce, false, 0
	if settings.Policy.Steps == policy.Checkpoint {
		// Checkpoints are read by a service.
		settings.Policy.Steps = policy.Raise
	}
	start := func() func(transcript.Request) *routed {
		file, routers := &reading{catalog: settings.Catalog}, &routing{settings: settings}
		return func(request transcript.Request) *routed {
			e, want := file.step(request), wanted[request.Key]
			if want.path != request.Path {
				return nil
			}
			if e.needsJudging {
				defer r.Progress.Judged.Add(1)
			}
			return routers.step(ctx, request, e, want)
		}
	}
	_, err := transcript.Scan(ctx, files, transcript.Options{Formats: r.Formats, EvidenceOnly: true}, start, func(one *routed) {
		if one != nil {
			r.picks.add(one)
		}
	})
	return err
}

// sample draws the conversations to judge, and returns their requests and the files that hold them.
func (r *run) sample() (map[transcript.Key]sampled, []transcript.File) {
	all := inOrder(r.candidates)
	var sample Sample
	if draw(all, r.TurnBudget) {
		r.sums.Sample = &sample
	}
	conversations := map[string]bool{}
	for _, c := range all {
		if sample.AllTurns += c.turns; c.weight > 0 {
			sample.Turns, conversations[c.conversation] = sample.Turns+c.judged, true
		}
	}
	sample.Conversations = len(conversations)
	r.Progress.ToJudge.Store(int64(sample.Turns))

	wanted, paths := map[transcript.Key]sampled{}, map[string]bool{}
	for _, s := range r.sources {
		keys := s.keys
		if s.candidate.judged < s.candidate.turns {
			keys = keys[:s.early]
		}
		if s.candidate.weight == 0 || len(keys) == 0 {
			continue
		}
		s.loop.Routed, s.loop.Weight, paths[s.path] = len(keys), s.candidate.weight, true
		for i, key := range keys {
			wanted[key] = sampled{s.path, &s.loop.Requests[i], s.loop.Weight}
		}
	}
	return wanted, slices.DeleteFunc(slices.Clone(r.Files), func(file transcript.File) bool { return !paths[file.Path] })
}

func (r *run) finish() Audit {
	a := r.sums.finish()
	a.Picks, a.Estimates = r.picks.finish(r.sums)
	a.Advice = advice.Advise(r.history, advice.Options{Settable: r.Settable, Taken: r.taken, Setup: r.Setup})
	if a.Totals.Requests > 0 {
		client := a.Clients[0].Name
		a.Recommendation = new(recommend(a, client, r.history.UsualLevel(client), r.StartAtLevel[client]))
	}
	return a
}

// taken reports whether the user's settings hold an action already.
func (r *run) taken(action advice.Action) bool {
	settings := r.Settings.Policy
	enforced := settings.Mode == policy.Enforce && !settings.Disabled
	switch action.ID {
	case advice.Routing:
		return enforced && settings.Goal == action.Goal
	case advice.Subagents:
		return enforced && settings.Subagents.Picks() && settings.Goal != policy.Quality
	default:
		return r.Applied != nil && r.Applied(action)
	}
}
