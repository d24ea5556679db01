package policy

import (
	"cmp"
	"fmt"
	"strings"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// Source says who decided a level.
type Source string

// The sources, strongest first. The minimum lifts whichever of the others won.
const (
	SourceMinimum    Source = "floor"
	SourceSticky     Source = "sticky"
	SourceRoute      Source = "route"
	SourceCorrection Source = "correction"
	SourceHand       Source = "hand"
	SourceLadder     Source = "ladder"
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
	NoteRemembered   Note = "you corrected this request"
	NoteNeedsContext Note = routerPrefix + "needs context"
	NoteActiveWork   Note = "kept for active work"
	NoteQuota        Note = "held for the quota"
	NoteCache        Note = "held for the cache"
	NoteLasting      Note = "a drop could not be undone for free"
	NoteWithdrawn    Note = routerPrefix + "change withdrawn"
	NoteUnlisted     Note = "unknown model, not raised"
	NoteMayLack      Note = "the model may lack the wanted level"
	NoteFixed        Note = "this request cannot be changed"
	NoteNextInput    Note = "raise waits for your next message"
	NoteSticky       Note = "your /route"
	NoteControl      Note = "trial control"
	NoteClimb        Note = "raised after a failed check"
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
	// Phase is the name of the route that set the level, if it had one.
	Phase string
	// Raises counts the levels added for failed tool calls.
	Raises int
	// Model is empty for the client's own. ModelByUser says that the user asked for it.
	Model       string
	ModelByUser bool
	// OneTask says that the loop has no later, harder turn that a drop could hold down. Cheap allows it a cheaper model.
	OneTask, Cheap bool
}

// scope says which sources may act.
type scope int

const (
	// commands are /route and /effort-<level>, which act in shadow mode too.
	commands scope = iota
	// userWords adds cues and corrections, which act in a trial's control too.
	userWords
	everything
)

// Choose returns the level that the step should have, and the level that it would have if every source could
// act. They differ only in shadow mode and in a trial's control.
func Choose(s State, f Facts) (acting, enforced Choice) {
	enforced = s.choose(&f, everything)
	switch {
	case f.Mode() == Shadow:
		return s.choose(&f, commands), enforced
	case s.Turn.Draw.Arm == Control:
		return s.choose(&f, userWords), enforced
	default:
		return enforced, enforced
	}
}

func (s *State) choose(f *Facts, within scope) Choice {
	choice := Choice{Level: f.Step.ClientLevel, Source: SourceClient, Reason: whyUnrouted(f), ByUser: true}
	if f.takesLevel() {
		choice = s.lift(s.strongest(f, within), within)
	}
	choice.Usual = s.Usual[f.Step.Model].Or(f.Step.ClientLevel)
	if f.isMain() && f.Mode() != Off {
		choice.Model, choice.ModelByUser = s.model(f, within)
	}
	return choice
}

// strongest walks the order of precedence.
func (s *State) strongest(f *Facts, within scope) Choice {
	turn, sticky, client := s.Turn, f.Controls.Sticky, f.Step.ClientLevel
	route := turn.Route
	if route.Level == level.Unset && !f.isMain() {
		route = f.Settings.Tables.ForAgent(f.Step.AgentType)
	}
	byHand := s.setByHand(f.Step)
	// A level set by hand is the user's later word.
	remembered := within >= userWords && turn.Remembered != level.Unset && !byHand
	_, seated := f.Settings.SeatOf(f.Step)
	switch {
	case f.isMain() && sticky.Level != level.Unset:
		return Choice{Level: sticky.Level, Source: SourceSticky, Reason: sticky.describe("your /route"), Note: NoteSticky, Phase: sticky.Phase, ByUser: true}
	case within == everything && route.Level != level.Unset && !byHand && !remembered:
		return Choice{Level: route.Level, Source: SourceRoute, Reason: route.describe(route.By), Phase: route.Phase, Note: Note(cmp.Or(route.Phase, "set by "+route.By))}
	case turn.Minimum.Typed != level.Unset:
		return typedMinimum(turn.Minimum.Typed)
	case remembered:
		return s.remembered(f, within)
	case within >= userWords && turn.Corrected != level.Unset:
		return Choice{Level: turn.Corrected, Source: SourceCorrection, Reason: "you said that the last turn deserved it", Note: NoteCorrection, ByUser: true}
	case !f.Routable() && !f.PicksForSubagent():
		return Choice{Level: client, Source: SourceClient, Reason: whyUnrouted(f), ByUser: true}
	case byHand:
		return Choice{Level: client, Source: SourceHand, Reason: "you set it by hand", Note: NoteByHand, ByUser: true}
	case f.PicksForSubagent() && s.Subagent.Named:
		return Choice{Level: client, Source: SourceHand, Reason: s.Subagent.Reason, Note: NoteByHand, ByUser: true}
	case within == commands:
		return Choice{Level: client, Source: SourceClient, Reason: "shadow mode changes nothing", ByUser: true}
	case within == userWords:
		return Choice{Level: client, Source: SourceClient, Reason: "the trial leaves this turn at the client's level", Note: NoteControl, ByUser: true}
	case turn.Climb != level.Unset:
		return Choice{Level: turn.Climb, Source: SourceLadder, Reason: "the check failed after the last turn", Note: NoteClimb}
	case f.PicksForSubagent() && s.Subagent.Level != level.Unset:
		return s.forSubagent(f)
	case turn.Pick.Level == level.Unset && !seated:
		return Choice{Level: client, Source: SourceClient, Reason: "the router did not see this turn start"}
	default:
		return s.automatic(f)
	}
}

// RememberedReason explains the level of a request that the user once corrected.
const RememberedReason = "you corrected this same request to that level"

// remembered returns the level that the user once gave to the turn's request. What happens in the turn can still raise it.
func (s *State) remembered(f *Facts, within scope) Choice {
	from := *s
	from.Turn.Pick = Pick{Level: s.Turn.Remembered}
	raised := from.automatic(f)
	if within == everything && raised.Level > s.Turn.Remembered && (raised.Raises > 0 || raised.Note == NoteMessage) {
		return raised
	}
	return Choice{Level: s.Turn.Remembered, Source: SourceCorrection, Reason: RememberedReason, Note: NoteRemembered, ByUser: true}
}

func typedMinimum(l level.Level) Choice {
	command := "/effort-" + l.String()
	return Choice{Level: l, Source: SourceMinimum, Reason: "you typed " + command, Note: Note(command), ByUser: true}
}

// lift raises a choice to the turn's minimum. At the same level the minimum is the better explanation.
func (s *State) lift(choice Choice, within scope) Choice {
	minimum := s.Turn.Minimum
	if minimum.Typed >= choice.Level {
		choice = typedMinimum(minimum.Typed)
	}
	if within >= userWords && minimum.Cue.Level >= choice.Level {
		choice = Choice{Level: minimum.Cue.Level, Source: SourceMinimum, Reason: fmt.Sprintf("you typed %q", minimum.Cue.By), Note: NoteCue, ByUser: true}
	}
	return choice
}

// model returns the model that the main loop's routes name.
func (s *State) model(f *Facts, within scope) (model string, byUser bool) {
	switch {
	case f.Controls.Sticky.Model != "":
		return f.Controls.Sticky.Model, true
	case within == everything && s.Turn.Route.Model != "":
		return s.Turn.Route.Model, false
	case within >= userWords && s.Turn.Minimum.Cue.Model != "":
		return s.Turn.Minimum.Cue.Model, true
	case within == everything:
		seat, _ := f.Settings.SeatOf(f.Step)
		return seat.Model, false
	default:
		return "", false
	}
}

func whyUnrouted(f *Facts) string {
	switch {
	case f.Step.ClientLevel == level.Unset:
		return "the request carries no effort"
	case f.Step.Bypass:
		return "the request asks to bypass the router"
	case f.Step.Loop == step.Side:
		return "a side request"
	case f.Mode() == Off:
		return "the router is off"
	case f.Step.Loop == step.Subagent && f.Step.ClientLevel >= level.Low:
		return "with subagents = off, or a route that names no level, a subagent keeps the client's"
	default:
		return "the client has turned thinking down below low"
	}
}
