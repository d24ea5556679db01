// Package record defines what is kept about each model request.
package record

import (
	"slices"
	"time"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// Record is one model request: what was decided and, once Finished, what came of it.
// Its JSON form is the output of "effort log --json". Add fields freely; never rename one.
type Record struct {
	// ID is unique, and sorts in the order of Time.
	ID           string    `json:"id"`
	Time         time.Time `json:"time"`
	Conversation string    `json:"conversation"`
	Client       string    `json:"client"`
	Dir          string    `json:"dir,omitempty"`
	Account      string    `json:"account,omitempty"`
	Loop         step.Loop `json:"loop"`
	Agent        string    `json:"agent,omitempty"`
	AgentType    string    `json:"agent_type,omitempty"`
	Seat         string    `json:"seat,omitempty"`
	Kind         step.Kind `json:"kind"`
	// Turn counts the main loop's turns from 1.
	Turn int `json:"turn"`
	// Retry marks a request that repeats the one before it.
	Retry bool `json:"retry,omitempty"`
	// Model is the one that the request went to. ClientModel is set when the client had named another.
	Model       string `json:"model"`
	ClientModel string `json:"client_model,omitempty"`
	// AssumedFrom names the earlier model whose facts and prices stood in for one that the catalog lacks.
	AssumedFrom string      `json:"assumed_from,omitempty"`
	Mode        policy.Mode `json:"mode"`
	Goal        policy.Goal `json:"goal"`
	// Prompt is a redacted excerpt of the text that started the turn or was typed into it.
	Prompt string `json:"prompt,omitempty"`
	// Excerpt, if set, yields the Prompt. The store calls it, so that no request waits for the redaction.
	Excerpt Excerpt `json:"-"`
	// PromptHash recognises a typed turn's request again, for a correction. Hash yields it, as Excerpt does the Prompt.
	PromptHash string        `json:"prompt_hash,omitempty"`
	Hash       func() string `json:"-"`
	// Verdict is set on the request that the classifier was asked about.
	*classify.Verdict
	Judging    Judging     `json:"judging,omitzero"`
	Checkpoint *Checkpoint `json:"checkpoint,omitempty"`
	// Trial is set on every request of a turn that the trial drew.
	Trial policy.Draw `json:"trial,omitzero"`
	// ArmsAlike says that the other arm would have sent this request the same way.
	ArmsAlike bool `json:"arms_alike,omitempty"`
	// CacheAtDraw is Expected as it stood before the draw, which can decide the model.
	CacheAtDraw *shift.Cache `json:"cache_at_draw,omitempty"`
	// ParentTurn is the main loop's turn that started a subagent. It is set only while a trial runs.
	ParentTurn int `json:"parent_turn,omitempty"`
	// Minimum is the least that the user asked of the turn, and Phase the name of the route that set Wanted.
	Minimum level.Level `json:"floor,omitzero"`
	Phase   string      `json:"phase,omitempty"`
	// FollowUp marks the turn that reports a failed check.
	FollowUp bool `json:"follow_up,omitempty"`

	Usual       level.Level `json:"usual"`
	ClientLevel level.Level `json:"client_level"`
	// Wanted is the policy's level. In shadow mode it is the level that enforce mode would have wanted.
	Wanted level.Level `json:"wanted"`
	// Sent is the level that went out.
	Sent   level.Level   `json:"sent"`
	Source policy.Source `json:"source"`
	// Reason says why the level was wanted. Each "; " after that begins a clause on delivering it, or on the model.
	Reason   string         `json:"reason"`
	Note     policy.Note    `json:"note,omitempty"`
	Delivery shift.Delivery `json:"delivery"`
	// Changed says that the router moved the level at this request.
	Changed bool `json:"changed"`
	// ShiftPrice is the estimated dollars that a paid change cost, or that a held one would have.
	ShiftPrice float64 `json:"shift_price,omitempty"`
	// Failures counts the turn's failed tool calls so far, and Raises the levels that they added.
	Failures int `json:"failures"`
	Raises   int `json:"raises"`
	// Interrupted says that the user stopped the turn before this one.
	Interrupted bool `json:"interrupted,omitempty"`
	// Corrects says that the prompt objects to the work before it.
	Corrects bool `json:"corrects,omitempty"`
	// FailedTools counts the failed calls whose results are new with this request.
	FailedTools int `json:"failed_tools,omitempty"`
	// Expected is the cache that the request was expected to find.
	Expected shift.Cache `json:"expected_cache"`

	Finished bool              `json:"finished"`
	Status   int               `json:"status,omitempty"`
	Usage    step.Usage        `json:"usage"`
	Cache    shift.CacheResult `json:"cache"`
	// Recached counts the tokens that a miss had to cache again.
	Recached int `json:"recached,omitempty"`
	// Cost is the list price in dollars. It is nil when the usage or the model's price is not known.
	Cost       *float64         `json:"cost,omitempty"`
	RateLimits []step.RateLimit `json:"rate_limits,omitempty"`
	Timings    Timings          `json:"timings"`
}

// Judging is what went into a pick, beyond the verdict.
type Judging struct {
	// ContextHeld says that missing context changed the level.
	ContextHeld bool `json:"context_held,omitempty"`
	// TaskLevel is the least that a continuation of the task gets.
	TaskLevel level.Level      `json:"task_floor,omitzero"`
	Discovery policy.Discovery `json:"discovery,omitempty"`
	Queued    []Judged         `json:"queued,omitempty"`
	Messages  []Judged         `json:"messages,omitempty"`
	// OtherCost is the dollars of the verdicts on Queued and Messages, but for one that is the record's own.
	OtherCost float64 `json:"other_cost,omitempty"`
	// Failure is why a classifier service gave no answer.
	Failure *classify.Failure `json:"failure,omitempty"`
	// MemoryDoubt says why the task memory could not be trusted.
	MemoryDoubt string `json:"memory_doubt,omitempty"`
}

// Judged is a queued prompt, or one typed mid-turn. Its level is Unset when it got no verdict.
type Judged struct {
	Prompt  string      `json:"prompt,omitempty"`
	Level   level.Level `json:"level"`
	Excerpt Excerpt     `json:"-"`
}

// An Excerpt returns what a record may keep of a prompt.
type Excerpt = func() string

// WithPrompts returns the record with its excerpts made.
func (r Record) WithPrompts() Record {
	if r.Excerpt != nil {
		r.Prompt, r.Excerpt = r.Excerpt(), nil
	}
	if r.Hash != nil {
		r.PromptHash, r.Hash = r.Hash(), nil
	}
	r.Judging.Queued, r.Judging.Messages = slices.Clone(r.Judging.Queued), slices.Clone(r.Judging.Messages)
	for _, list := range [][]Judged{r.Judging.Queued, r.Judging.Messages} {
		for i, judged := range list {
			if judged.Excerpt != nil {
				list[i] = Judged{Prompt: judged.Excerpt(), Level: judged.Level}
			}
		}
	}
	return r
}

// Checkpoint is a reading taken before the request. A missed one has only its Bar.
type Checkpoint struct {
	classify.Reading
	Bar    float64 `json:"bar"`
	Missed bool    `json:"missed,omitempty"`
}

// Timings are in milliseconds.
type Timings struct {
	Classify  float64 `json:"classify_ms"`
	Decide    float64 `json:"decide_ms"`
	FirstByte float64 `json:"first_byte_ms,omitempty"`
	Total     float64 `json:"total_ms"`
}

// StartsTurn reports whether the record is the first request of a main turn.
func (r Record) StartsTurn() bool {
	return r.Loop == step.Main && !r.Retry && (r.Kind == step.Prompt || r.Kind == step.Notification)
}

// MissedAfterChange reports whether the request missed the cache right behind a change of ours.
func (r Record) MissedAfterChange() bool { return r.Changed && r.Cache == shift.CacheMiss }
