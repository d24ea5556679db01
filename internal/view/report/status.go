package report

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"effort/internal/classify"
	"effort/internal/config"
	"effort/internal/store"
)

// StatusInput is what the sections of a status are built from.
type StatusInput struct {
	Config *config.Config
	// Classifier is the name of the one in use.
	Classifier string
	// Judge is that classifier. It is never asked anything, and may be nil.
	Judge         classify.Classifier
	Conversations *Conversations
	// Current is the conversation that the user most likely means. It is nil when there is none.
	Current *Conversation
	// OnlyCurrent narrows the list and the counts to that conversation.
	OnlyCurrent bool
	// Since starts the period that is counted. The zero time counts everything that is kept.
	Since time.Time
}

// sections are the topics of the status, in the order of its text. A name is the key in the JSON form.
var sections = []struct {
	name  string
	build func(context.Context, StatusInput) (data any, lines []Line, err error)
}{
	{"settings", settingsSection},
	{"routes", routesSection},
	{"unrouted", unroutedSection},
	{"conversations", conversationsSection},
	{"totals", totalsSection},
	{"rate_limits", rateLimitsSection},
	{"watchdogs", watchdogsSection},
	{"pauses", pausesSection},
	{"classifier", classifierSection},
	{"store", storeSection},
}

// Status is the router's settings, health and recent work.
type Status struct {
	// Problems holds what went wrong in building it, each once.
	Problems []string

	data map[string]any
	// answer opens the text: what the router has done, and what to do next.
	answer []string
	lines  []Line
}

// BuildStatus never fails: a section that does is left out and named in Problems, since a broken store is
// just what a status has to show.
func BuildStatus(ctx context.Context, in StatusInput) Status {
	status := Status{Problems: []string{}, data: map[string]any{}}
	for _, s := range sections {
		data, lines, err := s.build(ctx, in)
		status.data[s.name], status.lines = data, append(status.lines, lines...)
		if err != nil && !slices.Contains(status.Problems, err.Error()) {
			status.Problems = append(status.Problems, err.Error())
		}
	}
	if totals, counted := status.data["totals"].(periodTotals); counted && len(status.Problems) == 0 {
		status.answer = totals.answer(in)
	}
	status.data["problems"] = status.Problems
	return status
}

// filter selects the records that the status counts.
func (in StatusInput) filter() store.Filter {
	if in.OnlyCurrent {
		return store.Filter{Since: in.Since, Conversation: in.Current.ID}
	}
	return store.Filter{Since: in.Since}
}

// Text leads with the problems, or else with what the router has done.
func (s Status) Text() string {
	return render(labelled("Problem", s.Problems...)) + paragraph(s.answer...) + "\n" + render(s.lines)
}

// MarshalJSON gives an object with a key for each section, and "problems".
func (s Status) MarshalJSON() ([]byte, error) { return json.Marshal(s.data) }
