package policy

import (
	"effort/internal/classify"
	"effort/internal/router/level"
)

// sure is the probability at which a verdict on context or continuation counts.
const sure = 0.8

// pick returns the automatic level for a turn that starts after the turn last.
func (s *State) pick(f *Facts, last Turn) Pick {
	usual := s.Usual[f.Step.Model].Or(f.Step.ClientLevel)
	pick := s.judge(f, usual)
	lift := func(to level.Level, reason string, note Note) {
		if to > pick.Level {
			pick = Pick{Level: to, Reason: reason, Note: note, Unheld: pick.Unheld}
		}
	}
	lift(highest(f.Answers.Queued, f.Settings.Threshold), "one of the queued prompts needs it", "")
	if f.Continues() {
		lift(last.Owed, "tool calls failed in the last turn, and this one continues it", NoteFailures)
	}
	least := s.least(f, last)
	lift(least.Level, least.Reason, least.Note)
	return pick
}

// least returns the usual level for a turn that must not drop, whatever a classifier says.
func (s *State) least(f *Facts, last Turn) Pick {
	usual := s.Usual[f.Step.Model].Or(f.Step.ClientLevel)
	switch {
	case f.Step.PlanMode:
		return Pick{Level: usual, Reason: "a turn in plan mode does not drop"}
	case Irreversible(f.Step.Text, f.Answers.Prompt):
		return Pick{Level: usual, Reason: "it asks for something that is hard to undo, so it is not lowered"}
	case f.Step.Interrupted && last.Lowered:
		return Pick{Level: usual, Reason: "you interrupted a lowered turn"}
	case f.MemoryDoubt != "":
		return Pick{Level: usual, Reason: "the task memory " + f.MemoryDoubt, Note: RouterNote("task memory lost")}
	default:
		return Pick{}
	}
}

// judge turns the classifier's answer, or the lack of one, into a level.
func (s *State) judge(f *Facts, usual level.Level) Pick {
	verdict := f.Answers.Prompt
	hold := usual
	if s.Turn.Notification {
		hold = min(usual, level.High)
	}
	switch {
	case isEmpty(f.Step.Text) && !s.Turn.Notification:
		return Pick{Level: s.Inherited.Or(usual), Reason: "an empty prompt keeps the last level"}
	case verdict == nil && f.Answers.Failure != "":
		if fallback := f.Answers.Fallback; fallback != nil && !fallback.Unfamiliar {
			usual = max(usual, fallback.Level(0))
		}
		return Pick{Level: usual, Reason: "no answer from the classifier: " + f.Answers.Failure, Note: RouterNote(f.Answers.Failure)}
	case verdict == nil:
		return Pick{Level: hold, Reason: "there is no text to judge"}
	case verdict.Unfamiliar:
		return Pick{Level: hold, Reason: "the prompt is unlike any that the classifier knows"}
	}

	pick := Pick{Level: verdict.Level(f.Settings.Threshold), Reason: verdict.Why}
	if pick.Reason == "" {
		pick.Reason = "the classifier's pick"
	}
	if f.Continues() && s.Task > pick.Level {
		pick = Pick{Level: s.Task, Reason: "it continues a task at that level"}
	}
	if verdict.Sufficient < sure && pick.Level < hold {
		pick = Pick{Level: hold, Reason: "too little context to go lower", Note: NoteNeedsContext, Unheld: pick.Level}
	}
	return pick
}

// Continues reports whether the step is a typed prompt that carries on the last task.
func (f *Facts) Continues() bool {
	return f.startsTypedTurn() && (isEmpty(f.Step.Text) || f.Answers.Prompt != nil && f.Answers.Prompt.Continues >= sure)
}

// highest returns the highest pick among the verdicts that mean something.
func highest(verdicts []classify.Verdict, threshold float64) level.Level {
	top := level.Unset
	for _, verdict := range verdicts {
		if !verdict.Unfamiliar {
			top = max(top, verdict.Level(threshold))
		}
	}
	return top
}
