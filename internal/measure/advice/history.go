package advice

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

const (
	day   = 24 * time.Hour
	month = 30 * day
	// lately is how much of the end of a client's logs shows the way that it is set now.
	lately = 7 * day
)

// History is a user's requests, with none of their text.
type History []*Loop

// Loop is the requests that build on one context, in order: those of a main loop or of a subagent.
// Side requests have a Loop too, which no action changes.
type Loop struct {
	Client   string
	Kind     step.Loop
	Requests []Request
	// Routed counts its first requests that went through the router. In the figures for routing they stand for Weight
	// times as many. Both are zero if it was not judged.
	Routed int
	Weight float64
}

// Request is what a replay needs of one request. A long history holds a million.
type Request struct {
	At    time.Time
	Model *catalog.Model
	Tier  string
	// Input, Written and Read divide the prompt. Lost is the part that a miss made it cache again.
	Input, Written, Read, Output, Lost int32
	Level                              level.Level
	// Assumed says that the log records no level.
	Assumed bool
	// LongLived says that it was cached for the longer of the model's lifetimes.
	LongLived bool
	// Expired says that Lost is due to a pause, and Compacted that a summary replaced the history before it.
	Expired, Compacted bool
	// Typed marks the start of a turn that the user typed.
	StartsTurn, Typed bool

	// Judged is the classifier's level for the turn. Save and Balanced are what the router sends under those goals.
	Judged         level.Level
	Save, Balanced Pick
}

// Pick is a level from the router, and whether reaching it rewrites the cache. The zero value changes nothing.
type Pick struct {
	Level    level.Level
	Rewrites bool
}

func (r *Request) prompt() float64 { return float64(r.Input) + float64(r.Written) + float64(r.Read) }

func (h History) clients() []string {
	names := map[string]bool{}
	for _, loop := range h {
		names[loop.Client] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func (h History) of(clients ...string) History {
	return slices.DeleteFunc(slices.Clone(h), func(loop *Loop) bool { return !slices.Contains(clients, loop.Client) })
}

func (h History) ofKind(kind step.Loop) History {
	return slices.DeleteFunc(slices.Clone(h), func(loop *Loop) bool { return loop.Kind != kind })
}

func (h History) requests() iter.Seq2[*Loop, *Request] {
	return func(yield func(*Loop, *Request) bool) {
		for _, loop := range h {
			for i := range loop.Requests {
				if !yield(loop, &loop.Requests[i]) {
					return
				}
			}
		}
	}
}

// span returns the times of the first and last requests that have one.
func (h History) span() (first, last time.Time) {
	for _, r := range h.requests() {
		if !r.At.IsZero() && (first.IsZero() || r.At.Before(first)) {
			first = r.At
		}
		if r.At.After(last) {
			last = r.At
		}
	}
	return first, last
}

// latest returns the requests of the logs' last stretch of time.
func (h History) latest(stretch time.Duration) (requests []*Request) {
	_, last := h.span()
	for _, r := range h.requests() {
		if last.Sub(r.At) < stretch {
			requests = append(requests, r)
		}
	}
	return requests
}

// habits returns the requests that show how a client is set now.
func (h History) habits(client string) []*Request {
	return h.of(client).ofKind(step.Main).latest(lately)
}

// UsualLevel returns the level that a client has mostly run at lately.
func (h History) UsualLevel(client string) level.Level {
	return commonest(h.habits(client), func(r *Request) level.Level { return r.Level })
}

// commonest returns the value that most requests have, and the lowest such in a tie.
func commonest[T cmp.Ordered](requests []*Request, value func(*Request) T) (most T) {
	counts := map[T]int{}
	for _, r := range requests {
		counts[value(r)]++
	}
	for _, v := range slices.Sorted(maps.Keys(counts)) {
		if counts[v] > counts[most] {
			most = v
		}
	}
	return most
}
