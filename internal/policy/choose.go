package policy

import (
	"fmt"
	"slices"
	"strings"

	"effort/internal/level"
	"effort/internal/step"
)

// Source says who decided a level.
type Source string

// The sources, strongest first. The floor lifts whichever of the others won.
const (
	SourceFloor      Source = "floor"
	SourceCorrection Source = "correction"
	SourceHand       Source = "hand"
	SourceAuto       Source = "auto"
	SourceClient     Source = "client"
)

// Note is the short reason that a display shows beside a level. A plain pick has none.
type Note string

// The notes that do not depend on a value.
const (
	NoteByHand       Note = "set by hand"
	NoteFailures     Note = "raised after failed tool calls"
	NoteMessage      Note = "raised by your message"
	NoteCue          Note = "you asked to think hard"
	NoteCorrection   Note = "you corrected the last turn"
	NoteNeedsContext Note = routerPrefix + "needs context"
	NoteActiveWork   Note = "kept for active work"
	NoteQuota        Note = "held for the quota"
	NoteCache        Note = "held for the cache"
	NoteNextInput    Note = "raise waits for your next message"
	NoteByClient     Note = "limited by the client"
)

// RouterNote is the note for something that the router says of itself: a fault, or its pick in shadow mode.
func RouterNote(text string) Note { return Note(routerPrefix + text) }

// IsRouters reports whether the note speaks of the router rather than of the level.
func (n Note) IsRouters() bool { return strings.HasPrefix(string(n), routerPrefix) }

const routerPrefix = "router: "

// Choice is a wanted level and its source. Every message about a level is phrased from one.
type Choice struct {
	Level  level.Level
	Source Source
	Reason string
	Note   Note
	Usual  level.Level
	// ByUser says that the user asked for the level, so it is worth a lost cache.
	ByUser bool
	// Raises counts the levels added for failed tool calls.
	Raises int
}

// Choose returns the level that the step should have in its mode, and the level that enforce mode would
// give it. They differ only in shadow mode.
func Choose(s State, f Facts) (acting, enforced Choice) {
	enforced = s.choose(f, true)
	if f.Mode() == Shadow {
		return s.choose(f, false), enforced
	}
	return enforced, enforced
}

// choose walks the order of precedence. Without derived, only the user's own commands count.
func (s State) choose(f Facts, derived bool) Choice {
	client := f.Step.ClientLevel
	choice := Choice{Level: client, Source: SourceClient, ByUser: true}
	switch {
	case !f.Routable():
		choice.Reason = whyUnrouted(f)
	case derived && s.Turn.Corrected != level.Unset:
		choice = Choice{Level: s.Turn.Corrected, Source: SourceCorrection, Reason: "you said that the last turn deserved it", Note: NoteCorrection, ByUser: true}
	case s.setByHand(f.Step):
		choice = Choice{Level: client, Source: SourceHand, Reason: "you set it by hand", Note: NoteByHand, ByUser: true}
	case !derived:
		choice.Reason = "shadow mode changes nothing"
	case s.Turn.Pick.Level == level.Unset:
		choice.Reason, choice.ByUser = "the router did not see this turn start", false
	default:
		choice = s.automatic(f)
	}
	if derived && f.Routable() && s.Turn.Floor >= choice.Level {
		choice = Choice{Level: s.Turn.Floor, Source: SourceFloor, Reason: string(NoteCue), Note: NoteCue, ByUser: true}
	}
	choice.Usual = s.Usual[f.Step.Model].Or(client)
	return choice
}

func whyUnrouted(f Facts) string {
	switch {
	case f.Step.ClientLevel == level.Unset:
		return "the request carries no effort"
	case f.Step.Bypass:
		return "the request asks to bypass the router"
	case f.Step.Loop == step.Side:
		return "a side request"
	case f.Step.Loop == step.Subagent:
		return "a subagent keeps the client's level"
	case f.Mode() == Off:
		return "the router is off"
	default:
		return "the client has turned thinking down below low"
	}
}

// Two failures in a turn add a level, and four add two.
const (
	failuresPerRaise = 2
	maxRaises        = 2
)

// automatic returns the turn's pick inside the band, with whatever the turn has added to it.
func (s State) automatic(f Facts) Choice {
	turn := s.Turn
	band := f.Settings.Band(s.Usual[f.Step.Model])
	choice := Choice{Level: band.Clamp(turn.Pick.Level), Source: SourceAuto, Reason: turn.Pick.Reason, Note: turn.Pick.Note}
	if choice.Level != turn.Pick.Level {
		choice.Reason += fmt.Sprintf("; %s is outside your band of %s to %s", turn.Pick.Level, band.Floor, band.Ceiling)
	}
	if choice.Note == NoteNeedsContext && band.Clamp(turn.Pick.Unheld) == choice.Level {
		choice.Note = ""
	}

	started := choice.Level
	message := band.Clamp(turn.Message)
	if message > started {
		choice.Level, choice.Reason, choice.Note = message, "a message that you typed mid-turn needs it", NoteMessage
	} else if turn.Message != level.Unset && message < started && choice.Note == "" {
		choice.Note = NoteActiveWork
	}

	raises := level.Level(min(len(turn.Failures)/failuresPerRaise, maxRaises))
	if raised := band.Clamp(choice.Level + raises); raised > choice.Level {
		choice.Raises = int(raised - choice.Level)
		choice.Level, choice.Reason = raised, fmt.Sprintf("%d tool calls failed in this turn", len(turn.Failures))
		if choice.Note != NoteMessage {
			choice.Note = NoteFailures
		}
	}

	if limit := max(turn.QuotaCap, band.Floor); turn.QuotaCap != level.Unset && choice.Level > limit {
		reason := fmt.Sprintf("%s would be a raise, and a rate limit is nearly used up", choice.Level)
		choice = Choice{Level: limit, Source: SourceAuto, Reason: reason, Note: NoteQuota}
	}
	if f.Settings.Steps == Rule && isClean(f.Step) && band.Floor < choice.Level {
		choice = Choice{Level: band.Floor, Source: SourceAuto, Reason: "every tool call before this step passed"}
	}
	return choice
}

// isClean reports whether the step only digests tool results that all passed.
func isClean(st step.Step) bool {
	return st.Kind == step.Continuation && !st.HasNewInput() && len(st.Tools) > 0 &&
		!slices.ContainsFunc(st.Tools, func(tool step.Tool) bool { return tool.Result != step.OK })
}
