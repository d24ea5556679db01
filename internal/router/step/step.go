// Package step describes one model request in terms that every client shares.
// The mod, the proxy and replay each build a Step; from there on there is one path.
package step

import "effort/internal/router/level"

// Loop says on whose behalf a request is made.
type Loop string

// The zero Loop counts as Main.
const (
	Main     Loop = "main"
	Subagent Loop = "subagent"
	// Side is a request that the client makes for itself: a title, compaction, a suggestion, a warm-up.
	Side Loop = "side"
)

// Kind says what a request answers.
type Kind string

// A Prompt or a Notification starts a turn. Any other kind carries the turn on.
const (
	Prompt       Kind = "prompt"
	Notification Kind = "notification"
	Continuation Kind = "continuation"
	Unknown      Kind = "unknown"
)

// Step is a model request that is about to go out.
type Step struct {
	// Conversation is shared by the main loop, its subagents and its side requests.
	Conversation string `json:"conversation"`
	// Parent names the conversation that this one was forked from. The fork starts with its state.
	Parent string `json:"parent,omitempty"`
	// ID is the same for a request and its retries, and differs otherwise. Empty means never a retry.
	ID     string `json:"id,omitempty"`
	Client string `json:"client,omitempty"`
	// Dir is the client's working directory, where it is known.
	Dir string `json:"dir,omitempty"`
	// Account stands for the upstream and login, and scopes quotas and pauses. It must not hold a credential.
	Account string `json:"account,omitempty"`

	Loop Loop `json:"loop,omitempty"`
	// Agent identifies a subagent within its conversation, and AgentType names its role.
	Agent     string `json:"agent,omitempty"`
	AgentType string `json:"agent_type,omitempty"`
	// Seat names the role whose band replaces the general one.
	Seat string `json:"seat,omitempty"`
	// Task counts on a subagent's first step.
	Task Task `json:"task,omitzero"`

	Kind Kind `json:"kind"`
	// Text is what the user typed, or a notification's content. It never holds text that the client injected.
	Text string `json:"text,omitempty"`
	// Approved says that Text is a plan which the user approved, and so not the user's own words.
	Approved bool `json:"approved,omitempty"`
	// Queued holds the separate prompts when several start the turn together. Text is then their join.
	Queued []string `json:"queued,omitempty"`
	// Messages were typed while the turn ran, and first reach the model with this request.
	Messages       []string `json:"messages,omitempty"`
	PreviousPrompt string   `json:"previous_prompt,omitempty"`
	PreviousAnswer string   `json:"previous_answer,omitempty"`
	// Tools holds the results that first reach the model with this request.
	Tools []Tool `json:"tools,omitempty"`
	// Reply is the public text of the reply that called Tools, never its reasoning.
	Reply string `json:"reply,omitempty"`
	// Skill names the skill that the user typed to start the turn.
	Skill string `json:"skill,omitempty"`
	// FollowUp marks a turn that reports a failed check on the turn before it.
	FollowUp bool `json:"follow_up,omitempty"`
	// Interrupted says that the user stopped the turn before this one.
	Interrupted bool `json:"interrupted,omitempty"`
	PlanMode    bool `json:"plan_mode,omitempty"`

	Model string `json:"model"`
	// ClientLevel is what the client would send on its own. Unset means that it sends no effort.
	ClientLevel level.Level `json:"client_level"`
	// SavedLevel is the level that the client's settings held for this model when it started.
	SavedLevel level.Level `json:"saved_level,omitzero"`
	// SetByHand says that ClientLevel is the user's explicit choice, such as a command-line flag.
	SetByHand bool `json:"set_by_hand,omitempty"`
	// SetByMode says that ClientLevel came with a mode of the client's, so nobody chose it.
	SetByMode bool `json:"set_by_mode,omitempty"`
	// Bypass asks for the client's level.
	Bypass bool `json:"bypass,omitempty"`

	Wire Wire `json:"wire,omitzero"`
}

// StartsTurn reports whether the step opens a turn.
func (s Step) StartsTurn() bool { return s.Kind == Prompt || s.Kind == Notification }

// HasNewInput reports whether the request carries more than tool results.
func (s Step) HasNewInput() bool { return s.StartsTurn() || len(s.Messages) > 0 }

// Shape returns the step without what is particular to one request. It holds no text, so it can be stored.
func (s Step) Shape() Step {
	return Step{
		Client: s.Client, Account: s.Account, Loop: s.Loop, AgentType: s.AgentType, Seat: s.Seat,
		Model: s.Model, ClientLevel: s.ClientLevel, SavedLevel: s.SavedLevel, SetByHand: s.SetByHand, SetByMode: s.SetByMode,
		Wire: Wire{InBand: s.Wire.InBand, InBandInHistory: s.Wire.InBandInHistory, SwitchesModel: s.Wire.SwitchesModel},
	}
}

// Task is what the door knows of how a subagent was started.
type Task struct {
	// Type is the one that its call named. It stands in where AgentType is only a class, such as "custom".
	Type string `json:"type,omitempty"`
	// NamesLevel and NamesModel say that its call, its definition or the client's settings for subagents name one.
	NamesLevel bool `json:"names_level,omitempty"`
	NamesModel bool `json:"names_model,omitempty"`
	// Forked says that it carries on the main loop's history, and so reads that loop's cache.
	Forked bool `json:"forked,omitempty"`
	// TitleOnly says that the client hides the task, and that the step's text is its title.
	TitleOnly bool `json:"title_only,omitempty"`
}

// Wire is what the door knows about how a change could reach the provider.
type Wire struct {
	// InForce is the level that the request has if nothing new is changed. Unset means the level last sent, unless Unstated.
	InForce level.Level `json:"in_force,omitzero"`
	// Unstated says that the request has no level until the door adds one. ClientLevel then only stands in for the client's.
	Unstated bool `json:"unstated,omitempty"`
	// InBand overrides the catalog: whether this request can carry a change inside its history.
	InBand *bool `json:"in_band,omitempty"`
	// InBandUnset says that InBand is false only because the setting inband is at its default.
	InBandUnset bool `json:"-"`
	// InBandInHistory says that the history holds a level, which overrides the top-level field.
	InBandInHistory bool `json:"in_band_in_history,omitempty"`
	// Fixed says that the door cannot change this request. The step is still counted and recorded.
	Fixed bool `json:"fixed,omitempty"`
	// Highest is the most that the request's token limits leave room for. Unset means no limit.
	Highest level.Level `json:"highest,omitzero"`
	// NewInput says that the provider will see text that nobody typed, such as a skill's, as new input.
	NewInput bool `json:"new_input,omitempty"`
	// SwitchesModel says that the door can send the request to another model.
	SwitchesModel bool `json:"switches_model,omitempty"`
	// Fresh says that the history holds no reply yet, so there is no cache to lose.
	Fresh bool `json:"fresh,omitempty"`
	// Prewarmed says that a pre-warm request has cached this prompt, so the cache is warm whatever else holds.
	Prewarmed bool `json:"prewarmed,omitempty"`
	// NewName says that the door has just made the conversation's name up, so nothing is stored under it.
	NewName bool `json:"-"`
	// Window names the context window. It changes with each compaction. Empty means unchanged.
	Window string `json:"window,omitempty"`
	// Bytes is the size of the request's body, which prices a change while usage is unknown.
	Bytes int `json:"bytes,omitempty"`
}

// Result is how a tool call ended.
type Result string

// Only Failed counts towards a raise.
const (
	OK     Result = "ok"
	Failed Result = "failed"
	// Excused is a failure that says nothing about the task: a denied permission, a mistyped read or edit.
	Excused Result = "excused"
	// Unclear is for clients that do not show whether a command passed.
	Unclear Result = "unknown"
)

// Tool is one finished tool call.
type Tool struct {
	Name string `json:"name"`
	// Input is the command or the arguments. A later success with the same input cancels a failure.
	Input string `json:"input,omitempty"`
	// A Result of unknown is worked out by the decision API, if IsError, ExitCode or Denied is given.
	Result Result `json:"result"`
	// IsError is the error flag of the tool's result.
	IsError *bool `json:"is_error,omitempty"`
	// ExitCode is a command's exit code.
	ExitCode *int `json:"exit_code,omitempty"`
	// Denied says that the call was not allowed to run.
	Denied bool `json:"denied,omitempty"`
	// Output is the result's text, of which a door need send only MaxOutput characters, from both ends.
	// It is never stored.
	Output string `json:"output,omitempty"`
	// ReadOnly says that the call changed nothing.
	ReadOnly bool `json:"read_only,omitempty"`
	// Source is the path that Output was read from, when Output is a file's content or a search's matching
	// lines. It is empty for listings, empty searches, shell commands and MCP tools.
	Source string `json:"source,omitempty"`
}

// MaxOutput is the most characters of a tool's output that any decision reads.
const MaxOutput = 4000

// IsEvidence reports whether the call brought source text that a classifier may be shown.
func (t Tool) IsEvidence() bool { return t.Result == OK && t.Source != "" && t.Output != "" }

// FailedTools counts the step's tool calls that failed.
func (s Step) FailedTools() (failed int) {
	for _, tool := range s.Tools {
		if tool.Result == Failed {
			failed++
		}
	}
	return failed
}
