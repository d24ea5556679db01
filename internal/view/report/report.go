package report

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"effort/internal/config"
	"effort/internal/store"
)

// DefaultSince starts the period of a report, and of the dashboard, when the user names none.
const DefaultSince = "7d"

// Input is what the topics of a report are built from.
type Input struct {
	Config *config.Config
	Store  *store.Store
	// Since starts the period, which ends at Now. The zero time covers everything.
	Since, Now time.Time
	// TrialSince leaves earlier draws out. The zero time keeps the whole trial, whatever the period.
	TrialSince time.Time

	work  Work
	trial Trial
}

// topics are the parts of `effort report`, in the order of its text. A name is the key in the JSON form.
var topics = []struct {
	name string
	// build returns no lines when it has nothing to say. It must not read every record: there can be millions.
	build func(context.Context, Input) (data any, lines []Line, err error)
}{
	{"estimate", estimateTopic},
	{"period", periodTopic},
	{"spend", spendTopic},
	{"levels", levelsTopic},
	{"cache", cacheTopic},
	{"held", heldTopic},
	{"classifier", classifierTopic},
	{"ladder", ladderTopic},
	{"trial", trialTopic},
}

// Report says what routing has done over a period, and whether it paid.
type Report struct {
	data  map[string]any
	lines []Line
}

// Build gathers every topic.
func Build(ctx context.Context, in Input) (_ Report, err error) {
	if in.work, err = LoadWork(ctx, in); err != nil {
		return Report{}, err
	}
	if in.trial, err = LoadTrial(ctx, in); err != nil {
		return Report{}, err
	}
	report := Report{data: map[string]any{}}
	for _, t := range topics {
		data, lines, err := t.build(ctx, in)
		if err != nil {
			return Report{}, err
		}
		if len(lines) > 0 && len(report.lines) > 0 {
			report.lines = append(report.lines, Line{})
		}
		report.data[t.name], report.lines = data, append(report.lines, lines...)
	}
	return report, nil
}

// Text returns the report as labelled lines, with an empty one between topics.
func (r Report) Text() string {
	var text strings.Builder
	for line := range strings.Lines(render(r.lines)) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return text.String()
}

// MarshalJSON gives an object with a key for each topic, in the order of the text.
func (r Report) MarshalJSON() ([]byte, error) {
	members := make([]string, len(topics))
	for i, t := range topics {
		value, err := json.Marshal(r.data[t.name])
		if err != nil {
			return nil, err
		}
		members[i] = `"` + t.name + `":` + string(value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}
