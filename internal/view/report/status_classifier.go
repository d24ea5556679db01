package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"effort/internal/classify"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
)

const (
	// recordsExamined bounds a look through the latest records, however much is kept.
	recordsExamined = 5000
	// With fewer picks than this, a run of one level can well be chance.
	picksForWarning = 20
	nearlyAll       = 0.8
)

type classifierStatus struct {
	// Service, Setup and Health are set only for a classifier outside the process.
	Service string            `json:"service,omitempty"`
	Setup   *classify.Failure `json:"setup_problem,omitempty"`
	Health  *router.Health    `json:"health,omitempty"`

	// Turns counts those that the classifier answered or failed to, and Picks the automatic levels of the answered.
	Turns       int            `json:"turns"`
	Unanswered  int            `json:"unanswered"`
	ContextHeld int            `json:"context_held"`
	Picks       map[string]int `json:"picks"`
	MedianMS    float64        `json:"median_latency_ms"`
	P95MS       float64        `json:"p95_latency_ms"`
	// Checkpoints counts the readings that were due, and LastMiss is set when the latest of them got no answer.
	Checkpoints int               `json:"checkpoints"`
	Missed      int               `json:"missed_checkpoints"`
	LastMiss    *classify.Failure `json:"last_miss,omitempty"`
	// MemoryDoubt is about the current conversation's latest turn.
	MemoryDoubt string `json:"memory_doubt,omitempty"`
	Warning     string `json:"warning,omitempty"`
}

// classifierSection sends nothing to a service.
func classifierSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	status := classifierStatus{Picks: map[string]int{}}
	if service, remote := in.Judge.(classify.Service); remote {
		status.Service, status.Setup = service.Name(), service.Check()
		var health router.Health
		if noted, err := in.Conversations.Store.Note(ctx, router.HealthPrefix+service.Name(), in.Conversations.Now, &health); err != nil {
			return status, nil, err
		} else if noted {
			status.Health = &health
		}
	}
	err := status.countTurns(ctx, in)
	lines := labelled("Classifier", slices.Concat([]string{in.Classifier}, status.healthPhrases(in.Conversations.Now), status.turnPhrases())...)
	if status.Warning != "" {
		lines = append(lines, Line{"Warning", status.Warning})
	}
	return status, lines, err
}

func (s *classifierStatus) countTurns(ctx context.Context, in StatusInput) error {
	filter := in.filter()
	filter.Last = recordsExamined
	var latencies []float64
	for rec, err := range in.Conversations.Store.Records(ctx, filter) {
		if err != nil {
			return err
		}
		s.addCheckpoint(rec)
		if !rec.StartsTurn() {
			continue
		}
		if in.Current != nil && rec.Conversation == in.Current.ID {
			s.MemoryDoubt = rec.Judging.MemoryDoubt
		}
		switch {
		case rec.Verdict != nil && rec.Classifier == in.Classifier:
			latencies = append(latencies, max(rec.Call.LatencyMS, rec.Timings.Classify))
			s.Turns++
			if rec.Judging.ContextHeld {
				s.ContextHeld++
			}
			if rec.Source == policy.SourceAuto {
				s.Picks[rec.Wanted.String()]++
			}
		case rec.Judging.Failure != nil && s.Service != "":
			s.Turns, s.Unanswered = s.Turns+1, s.Unanswered+1
		}
	}
	if slices.Sort(latencies); len(latencies) > 0 {
		s.MedianMS, s.P95MS = latencies[len(latencies)/2], latencies[len(latencies)*95/100]
	}
	s.Warning = s.oneLevelWarning()
	return nil
}

func (s *classifierStatus) addCheckpoint(rec record.Record) {
	if rec.Checkpoint == nil || s.Service == "" {
		return
	}
	s.Checkpoints, s.LastMiss = s.Checkpoints+1, nil
	if rec.Checkpoint.Missed {
		s.Missed, s.LastMiss = s.Missed+1, rec.Judging.Failure
	}
}

func (s *classifierStatus) oneLevelWarning() string {
	total := sum(s.Picks)
	for name, picks := range s.Picks {
		if total < picksForWarning || float64(picks) < nearlyAll*float64(total) {
			continue
		}
		direction := "lower"
		if level.FromWire(name) == level.Low {
			direction = "higher"
		}
		return fmt.Sprintf("%s of %s picks were %s, so the router is hardly choosing: try a %s threshold, or another goal",
			number(picks), number(total), name, direction)
	}
	return ""
}

func (s *classifierStatus) healthPhrases(now time.Time) []string {
	health := s.Health
	switch {
	case s.Service == "":
		return nil
	case s.Setup != nil:
		return []string{s.Service, s.Setup.Advice}
	case health == nil:
		return []string{s.Service + ": not asked yet"}
	case health.Failure == nil:
		return []string{fmt.Sprintf("%s: answered at %s", s.Service, clock(health.At, now))}
	}
	text := fmt.Sprintf("%s: %s at %s (%s in a row)", s.Service, health.Failure.Brief, clock(health.At, now), count(health.Failures, "failure"))
	if health.PausedUntil.After(now) {
		text += ", paused until " + clock(health.PausedUntil, now)
	}
	return []string{text, health.Failure.Advice}
}

func (s *classifierStatus) turnPhrases() (phrases []string) {
	if answered := s.Turns - s.Unanswered; answered > 0 {
		phrases = append(phrases, fmt.Sprintf("judged %s, typically in %.1f ms", count(answered, "turn"), s.MedianMS))
	}
	if s.ContextHeld > 0 {
		phrases = append(phrases, fmt.Sprintf("in %s of them the prompt said too little to go below your usual level", number(s.ContextHeld)))
	}
	if s.Unanswered > 0 {
		phrases = append(phrases, count(s.Unanswered, "turn")+" got no answer")
	}
	if s.Checkpoints > 0 {
		phrases = append(phrases, fmt.Sprintf("missed %s of %s", number(s.Missed), count(s.Checkpoints, "checkpoint")))
	}
	if s.LastMiss != nil {
		phrases = append(phrases, "the latest checkpoint was missed: "+s.LastMiss.Advice)
	}
	if s.MemoryDoubt != "" {
		phrases = append(phrases, "the task memory "+s.MemoryDoubt+", so nothing drops until a typed turn completes")
	}
	return phrases
}
