package policy

import (
	"fmt"
	"slices"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// Two failures in a turn add a level, and four add two.
const (
	failuresPerRaise = 2
	maxRaises        = 2
)

// automatic returns the turn's pick inside the band, with whatever the turn has added to it.
func (s *State) automatic(f *Facts) Choice {
	turn, band, pick := s.Turn, s.Band(*f), s.currentPick(f)
	choice := Choice{Level: band.Clamp(pick.Level), Source: SourceAuto, Reason: pick.Reason, Note: pick.Note}
	if choice.Level != pick.Level {
		choice.Reason += band.Excluding(pick.Level)
	}
	if choice.Note == NoteNeedsContext && band.Clamp(pick.Unheld) == choice.Level {
		choice.Note = ""
	}

	started := choice.Level
	message := band.Clamp(turn.Message)
	if message > started {
		choice.Level, choice.Reason, choice.Note = message, "a message that you typed mid-turn needs it", NoteMessage
	} else if turn.Message != level.Unset && message < started && choice.Note == "" {
		choice.Note = NoteActiveWork
	}

	raised := choice.Level.Snap(f.Levels, f.Step.ClientLevel)
	for range min(len(turn.Failures)/failuresPerRaise, maxRaises) {
		if up := raised.Up(f.Levels); up > raised && up <= band.Ceiling && f.Settings.Steps != Checkpoint {
			raised = up
			choice.Raises++
		}
	}
	if choice.Raises > 0 {
		choice.Level, choice.Reason = raised, fmt.Sprintf("%d tool calls failed in this turn", len(turn.Failures))
		if choice.Note != NoteMessage {
			choice.Note = NoteFailures
		}
	}

	choice = s.withinQuota(choice, band)
	least := turn.Least
	if turn.Concurrent {
		least = max(least, level.High)
	}
	if lowest := band.Clamp(least); f.Settings.Steps == Rule && isClean(f.Step) && lowest < choice.Level {
		choice = Choice{Level: lowest, Source: SourceAuto, Reason: "every tool call before this step passed"}
	}
	return choice
}

func (s *State) withinQuota(choice Choice, band Band) Choice {
	limit := max(s.Turn.QuotaCap, band.Floor)
	if s.Turn.QuotaCap == level.Unset || choice.Level <= limit {
		return choice
	}
	reason := fmt.Sprintf("%s would be a raise, and a rate limit is nearly used up", choice.Level)
	return Choice{Level: limit, Source: SourceAuto, Reason: reason, Note: NoteQuota}
}

// currentPick returns the turn's pick as checkpoints and inspected code have left it.
func (s *State) currentPick(f *Facts) Pick {
	turn, pick := s.Turn, s.Turn.Pick
	if pick.Level == level.Unset {
		pick = Pick{Level: f.Step.ClientLevel, Reason: "the client's level"}
	}
	if turn.Checkpoint != level.Unset && f.Settings.Steps == Checkpoint {
		pick = Pick{Level: max(turn.Checkpoint, turn.Least), Reason: "a checkpoint's reading"}
	}
	if turn.Concurrent && pick.Level < level.High {
		pick = Pick{Level: level.High, Reason: "the code that it read orders memory or compares and swaps"}
	}
	return pick
}

// isClean reports whether the step only digests tool results that all passed.
func isClean(st step.Step) bool {
	return st.Kind == step.Continuation && !st.HasNewInput() && len(st.Tools) > 0 &&
		!slices.ContainsFunc(st.Tools, func(tool step.Tool) bool { return tool.Result != step.OK })
}
