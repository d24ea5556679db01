package policy

import (
	"cmp"
	"slices"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

// DefaultConfidence is the bar that each answer at a checkpoint must reach.
const DefaultConfidence = 0.85

// Two misses in a row skip five checkpoints, and each further miss doubles that.
const (
	missesBeforeSkipping = 2
	firstSkip            = 5
	longestSkip          = 40
)

// Lease is how long the last reading holds.
type Lease struct {
	// Left counts the generations that it still covers, the current one included.
	Left int `json:"left"`
	// The lease ends when the model or the level set elsewhere is no longer as it was at the reading.
	Model       string      `json:"model"`
	ClientLevel level.Level `json:"client_level"`
}

// Backoff spares a turn the wait for a classifier that keeps missing its checkpoints.
type Backoff struct {
	Misses int `json:"misses"`
	Skip   int `json:"skip"`
}

// Bar returns the confidence that a checkpoint's answer needs.
func (s Settings) Bar() float64 { return cmp.Or(s.Confidence, DefaultConfidence) }

// withLeaseUsed spends one generation of the lease, or ends it.
func (s State) withLeaseUsed(st step.Step, newWindow bool) State {
	lease := s.Turn.Lease
	failed := slices.ContainsFunc(st.Tools, func(tool step.Tool) bool { return tool.Result == step.Failed || tool.Result == step.Excused })
	lease.Left--
	if lease.Left <= 0 || st.HasNewInput() || failed || newWindow || lease.Model != st.Model || lease.ClientLevel != st.ClientLevel {
		lease = Lease{}
	}
	s.Turn.Lease = lease
	return s
}

// Checkpoint reports whether a reading is due before the step, and returns the state with any skip used up.
// The caller says whether a change could be delivered.
func (s State) Checkpoint(f Facts, deliverable bool) (State, bool) {
	if f.Settings.Steps != Checkpoint || !f.Routable() {
		return s, false
	}
	band := s.Band(f)
	if _, enforced := Choose(s, f); enforced.Source != SourceAuto {
		s.Turn.Lease = Lease{}
		return s, false
	}
	if s.Turn.Lease.Left > 0 || band.Floor == band.Ceiling || !deliverable || s.Turn.Draw.Arm == Control {
		return s, false
	}
	if s.Backoff.Skip > 0 {
		s.Backoff.Skip--
		return s, false
	}
	return s, true
}

// Read returns the state after a checkpoint. A nil reading is a miss, which leaves the level alone.
func (s State) Read(f Facts, reading *classify.Reading) State {
	if reading == nil {
		s.Backoff.Misses++
		if doublings := s.Backoff.Misses - missesBeforeSkipping; doublings >= 0 {
			s.Backoff.Skip = min(firstSkip<<min(doublings, firstSkip), longestSkip)
		}
		return s
	}
	s.Backoff = Backoff{}
	s.Turn.Lease = Lease{Left: 1, Model: f.Step.Model, ClientLevel: f.Step.ClientLevel}
	if bar := f.Settings.Bar(); reading.LevelConfidence >= bar {
		s.Turn.Checkpoint = reading.Level
		if reading.LeaseConfidence >= bar {
			s.Turn.Lease.Left = reading.Lease
		}
	}
	return s
}
