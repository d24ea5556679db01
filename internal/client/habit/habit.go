// Package habit describes what a client does in its model requests beyond what the API defines. Each client fills
// in a Habits, and the dialects get them all as a Set.
package habit

import (
	"cmp"
	"net/http"
	"slices"

	"effort/internal/client/toolcall"
	"effort/internal/router/step"
	"effort/internal/wire"
)

// Form is the shape in which an API holds a history.
type Form uint8

// Messages is the form of Anthropic's API and of Chat Completions, Items that of Responses, and Contents Google's.
const (
	Messages Form = iota
	Items
	Contents
)

// Habits are one client's. Every field but Name and Sent may be left out.
type Habits struct {
	// Name becomes Step.Client.
	Name string
	// Sent reports whether a request is this client's.
	Sent func(Request) bool
	// Identify adds what the client's headers and fields say of a request. It sees every request, since other
	// programs copy those headers.
	Identify func(Request, *step.Step)
	// IsHousekeeping recognises its own calls that no change may touch.
	IsHousekeeping func(Request) bool
	// SideOpenings start the prompts that it writes for its own housekeeping.
	SideOpenings []string

	// Form says in which histories the fields of this group are looked for, whoever sends them. AnyForm
	// is for a client that speaks every API.
	Form    Form
	AnyForm bool
	// Openings mark what it writes under the user's name. The first that fits counts.
	Openings []Opening
	// Envelopes are what it adds inside the user's texts.
	Envelopes []Envelope
	// Words returns the user's own words in a text of some kind.
	Words func(kind Kind, text string) string
	// PlanOn and PlanOff are phrases of the reminders with which it enters and leaves plan mode.
	PlanOn, PlanOff []string
	// Directory and PlanMode read what it last announced in a history of Items.
	Directory func(Latest) string
	PlanMode  func(Latest) (on, stated bool)

	// FlagsAll is as in toolcall.Call.
	FlagsAll bool
	// ReadResult adds the facts that it states in a result's text.
	ReadResult func(c *toolcall.Call, result wire.Value)
	// ApprovedPlan returns the plan that a tool's result approves. Whole returns more of that than Output holds.
	ApprovedPlan func(tool step.Tool, whole func() string) (plan string, approved bool)
	// LabelsMidTurn says that it labels what is typed mid-turn, so any other text beside its results is its own.
	LabelsMidTurn bool

	// SpawnTool starts its subagents. ReadSpawn takes a call's arguments, and returns the texts that the subagent's first
	// step may have, and what the call names.
	SpawnTool string
	ReadSpawn func(arguments wire.Value) (texts []string, task step.Task)
	// ReadTask returns the task in a message between its agents, if there is one. See step.Task.TitleOnly.
	ReadTask func(message string) (text string, titleOnly bool)

	// SurvivesMismatch says that it recovers when the provider rejects signed thinking after a changed prefix.
	SurvivesMismatch bool
	// InBandIfKnown says that it sends its level in-band only to the models that it knows.
	InBandIfKnown bool
	// LevelIfKnown says that it leaves its level out only for a model that it does not know.
	LevelIfKnown bool
	// Title and LevelFix word the notice that it sends no level, in place of the general words.
	Title, LevelFix string
}

// Complete finishes a step from the client's adapter, which sends texts and tool results as they are.
func (h *Habits) Complete(st *step.Step) {
	for i, tool := range st.Tools {
		st.Tools[i] = toolcall.Settle(tool, h.FlagsAll)
	}
	if st.Kind != step.Notification {
		st.Text = h.OwnWords(st.Text)
	}
	st.PreviousPrompt = h.OwnWords(st.PreviousPrompt)
	for _, texts := range [][]string{st.Queued, st.Messages} {
		for i, text := range texts {
			texts[i] = h.OwnWords(text)
		}
	}
}

// A Request is what a dialect shows of a call, so that its sender can be told.
type Request struct {
	Form   Form
	Header http.Header
	// Metadata is the body's field for the client's own notes.
	Metadata, System, Tools wire.Value
	// Side says that the dialect takes it for a side request.
	Side bool
	// Structured says that it asks for a reply in a schema.
	Structured, Streams bool
	// Lead holds the parts before the first reply in Contents.
	Lead []wire.Value
	// Task returns an id for a subagent that has none, from how its history opens.
	Task func() string
}

// Session returns the conversation's id from the headers that several clients use for it.
func (r Request) Session() string {
	return cmp.Or(r.Header.Get("X-Session-Id"), r.Header.Get("Session-Id"), r.Header.Get("X-Session-Affinity"))
}

// Latest returns the newest text, from the user's side or the developer's, that opens with a tag and holds a word.
type Latest func(fromUser bool, tag, word string) string

// A Set holds the habits of every known client.
type Set []*Habits

func (s Set) find(match func(*Habits) bool) *Habits {
	if i := slices.IndexFunc(s, match); i >= 0 {
		return s[i]
	}
	return &Habits{}
}

// Named returns a client's habits, which are empty if it is not known.
func (s Set) Named(name string) *Habits {
	return s.find(func(h *Habits) bool { return h.Name == name })
}

// Sender does the same for the client that sent a request.
func (s Set) Sender(r Request) *Habits { return s.find(func(h *Habits) bool { return h.Sent(r) }) }

// Identify starts a request's step with its client, conversation and loop.
func (s Set) Identify(r Request) step.Step {
	st := step.Step{Client: s.Sender(r).Name, Conversation: r.Session(), Loop: step.Main}
	if r.Side {
		st.Loop = step.Side
	}
	for _, h := range s {
		if h.Identify != nil {
			h.Identify(r, &st)
		}
	}
	return st
}

// IsSidePrompt reports whether a client wrote a prompt for its own housekeeping.
func (s Set) IsSidePrompt(prompt string) bool {
	return slices.ContainsFunc(s, func(h *Habits) bool { return wire.HasPrefix(prompt, h.SideOpenings...) })
}
