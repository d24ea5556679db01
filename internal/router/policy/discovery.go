package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

// maxDiscoveries is how often a turn is judged again in the light of what it has read.
const maxDiscoveries = 2

// Discovery says what a second look at a turn did to its level.
type Discovery string

// Unchecked is for a look that the classifier did not answer.
const (
	Lowered   Discovery = "lowered"
	Raised    Discovery = "raised"
	Kept      Discovery = "kept"
	Unchecked Discovery = "unanswered"
)

// Both patterns take text in lower case.
var (
	asksToUnderstand = regexp.MustCompile(`\b(explain|review|audit|analy[sz]e|walk (me )?through|understand|(how|why|what) (does|do|is|are))\b`)
	orderedMemory    = regexp.MustCompile(`memory_order|memory (ordering|barrier)|ordering::(relaxed|acquire|release|acqrel|seqcst)|compare[_ -]?(and[_ -]?(swap|set)|exchange)|cmpxchg|smp_[rw]?mb|atomic_thread_fence`)
)

func asksForUnderstanding(prompt string) bool {
	return asksToUnderstand.MatchString(strings.ToLower(prompt))
}

// withInspection notes what the step's tools read and did.
func (s State) withInspection(f *Facts) State {
	turn := &s.Turn
	for _, tool := range f.Step.Tools {
		turn.Acted = turn.Acted || !tool.ReadOnly && tool.Source == ""
		if !tool.IsEvidence() {
			continue
		}
		if turn.Discoveries >= maxDiscoveries && turn.Pick.Level < turn.Started {
			turn.Pick = Pick{Level: turn.Started, Reason: "more source came in after the last check"}
		}
		if turn.Explains && !turn.Concurrent && orderedMemory.MatchString(strings.ToLower(tool.Output)) {
			turn.Concurrent = true
			s = s.joinTask(level.High)
		}
	}
	return s
}

// Discover reports whether the step's evidence calls for a second look, and returns the state with it counted.
// An unanswered turn keeps to its schedule instead, and what it has read goes with the next attempt.
func (s State) Discover(f Facts) (State, bool) {
	due := f.Routable() && !f.Step.StartsTurn() && s.Turn.Pick.Level != level.Unset && !s.setByHand(f.Step) &&
		s.Turn.Retry.Attempts == 0 && s.Turn.Discoveries < maxDiscoveries && slices.ContainsFunc(f.Step.Tools, step.Tool.IsEvidence)
	if due {
		s.Turn.Discoveries++
	}
	return s, due
}

// Discovered returns the state after a second look. It lowers only a turn that missing context was holding,
// and only while nothing but inspection has happened.
func (s State) Discovered(f Facts, verdict classify.Verdict) (State, Discovery) {
	found, pick := s.found(&f, verdict), s.Turn.Pick
	held := pick.Note == NoteNeedsContext
	switch {
	case found > pick.Level:
		s.Turn.Pick = Pick{Level: found, Reason: "what the turn has read needs it"}
		return s.joinTask(found), Raised
	case verdict.Sufficient < sure || found == pick.Level && !held:
		return s, Kept
	case found == pick.Level:
		s.Turn.Pick = Pick{Level: found, Reason: "what the turn has read needs it"}
		return s.joinTask(found), Kept
	case held && !s.Turn.Acted:
		s.Turn.Pick = Pick{Level: found, Reason: "what the turn has read supplied the missing context"}
		if !s.Turn.Notification {
			s.Task, s.Inherited = found, found
		}
		return s, Lowered
	default:
		s.Turn.Pick.Note = NoteActiveWork
		return s, Kept
	}
}

// found returns the level that a later verdict gives the running turn.
func (s *State) found(f *Facts, verdict classify.Verdict) level.Level {
	found := max(verdict.Level(f.Settings.Threshold), s.Turn.Least)
	if verdict.Continues >= sure && !s.Turn.Notification {
		return max(found, s.Turn.Task)
	}
	return found
}

// Retry is when a turn that the classifier did not answer asks again. It is zero for an answered one.
type Retry struct {
	Attempts int       `json:"attempts"`
	At       time.Time `json:"at"`
}

var retryWaits = []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute, 5 * time.Minute}

// Unanswered returns the state after an attempt to judge the turn has failed.
func (s State) Unanswered(now time.Time) State {
	attempts := s.Turn.Retry.Attempts
	s.Turn.Retry = Retry{Attempts: attempts + 1, At: now.Add(retryWaits[min(attempts, len(retryWaits)-1)])}
	return s
}

// RetryDue reports whether an unanswered turn should ask again at this step.
func (s State) RetryDue(f Facts, now time.Time) bool {
	retry := s.Turn.Retry
	return f.Routable() && !f.Step.StartsTurn() && retry.Attempts > 0 && !now.Before(retry.At)
}

// Retried returns the state once an unanswered turn has its answer, which can only raise it.
func (s State) Retried(f Facts, verdict classify.Verdict) State {
	s.Turn.Retry = Retry{}
	found := s.found(&f, verdict)
	switch {
	case found > s.Turn.Pick.Level:
		s.Turn.Pick = Pick{Level: found, Reason: "the classifier's late answer"}
	case found < s.Turn.Pick.Level:
		s.Turn.Pick.Reason, s.Turn.Pick.Note = "the classifier's lower pick came after work had begun", NoteActiveWork
	default:
		s.Turn.Pick.Reason, s.Turn.Pick.Note = "the classifier's late answer", ""
	}
	return s.joinTask(found)
}

// Answered returns the state with the verdicts that a step did not wait for. Waited is the state that the step
// would have led to otherwise.
func (s State) Answered(waited State, f Facts) State {
	if f.Step.StartsTurn() {
		s.Turn.Pick, s.Turn.Started = waited.Turn.Pick, waited.Turn.Started
		s.Turn.Route = cmp.Or(s.Turn.Route, waited.Turn.Route)
		s.Task, s.Inherited, s.Subagent = waited.Task, waited.Inherited, waited.Subagent
	}
	if highest(f.Answers.Messages, 0) != level.Unset {
		// The service is back, so an unanswered turn need not wait for its next attempt.
		s.Turn.Retry.At = time.Time{}
	}
	if s.Turn.Concurrent {
		s = s.joinTask(level.High)
	}
	s.Turn.Message = max(s.Turn.Message, waited.Turn.Message)
	return s.joinTask(s.Turn.Message)
}

// joinTask lifts what a continuation will get. A notification leaves the task alone.
func (s State) joinTask(l level.Level) State {
	if !s.Turn.Notification {
		s.Task, s.Inherited = max(s.Task, l), max(s.Inherited, l)
	}
	return s
}
