package report

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"effort/internal/classify"
	"effort/internal/config"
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

// section is one topic of the status. A feature adds its own with addSection, from the init function of its file.
type section struct {
	// name is its key in the JSON form, and order its place in the text, lowest first.
	name  string
	order int
	build func(context.Context, StatusInput) (data any, lines []Line, err error)
}

var sections []section

func addSection(s section) {
	sections = append(sections, s)
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(a.order, b.order) })
}

// Status is the router's settings, health and recent work.
type Status struct {
	// Problems holds what went wrong in building it, each once.
	Problems []string

	data  map[string]any
	lines []Line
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
	status.data["problems"] = status.Problems
	return status
}

// Text returns the status as labelled lines.
func (s Status) Text() string {
	return render(slices.Concat(s.lines, labelled("Problem", s.Problems...)))
}

// MarshalJSON gives an object with a key for each section, and "problems".
func (s Status) MarshalJSON() ([]byte, error) { return json.Marshal(s.data) }
