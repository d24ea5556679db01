// Package skilllog holds what is stored about skill suggestions.
package skilllog

import "time"

// FollowWindow is how long after a suggestion a call of its skill counts as following it.
const FollowWindow = 30 * time.Minute

// Arm says what became of a suggestion.
type Arm string

// The arms. Chance alone puts a suggestion in Hinted or HeldBack, so only those two compare.
const (
	Hinted   Arm = "hinted"
	HeldBack Arm = "held-back"
	Shadowed Arm = "shadow"
	Muted    Arm = "muted"
	// Repeated is a skill that the conversation was offered, or called, within FollowWindow.
	Repeated Arm = "repeated"
)

// Verdict is what the two passes made of a prompt. It holds none of the prompt's text.
type Verdict struct {
	// Suggestion is empty when there is none. Reason says why either way.
	Suggestion string `json:"suggestion,omitempty"`
	Reason     string `json:"reason"`
	// Judge, Version and Model say who answered. Verdicts that differ in them are not to be pooled.
	Judge   string `json:"judge,omitempty"`
	Version string `json:"version,omitempty"`
	Model   string `json:"model,omitempty"`
	// Failed says that a service gave no usable answer.
	Failed bool `json:"failed,omitempty"`

	RosterHash string `json:"roster_hash,omitempty"`
	RosterSize int    `json:"roster_size"`
	// Gate is how likely the prompt is to want a procedure at all. It is nil when that was never judged.
	Gate      *float64    `json:"gate,omitempty"`
	Shortlist []Candidate `json:"shortlist,omitempty"`
	// Choice is the narrow pass's pick, and BestFit the skill that fits best when that is another.
	Choice  string `json:"choice,omitempty"`
	BestFit string `json:"best_fit,omitempty"`

	// Calls counts the requests made for this verdict. Shared is only in older rows, where it says that more
	// questions went with the effort questions, whose record then has their tokens.
	Calls       int     `json:"calls,omitempty"`
	Shared      bool    `json:"shared,omitempty"`
	InputTokens int     `json:"input_tokens"`
	Cost        float64 `json:"cost,omitempty"`
	ElapsedMS   float64 `json:"elapsed_ms"`
}

// Candidate is a skill on the shortlist, with its score from the wide pass and its fit from the narrow one.
type Candidate struct {
	Name  string  `json:"name"`
	Score float64 `json:"score"`
	Fit   float64 `json:"fit"`
}

// Decision is one line of the log: a prompt, or a skip.
type Decision struct {
	ID           string    `json:"id"`
	Time         time.Time `json:"time"`
	Conversation string    `json:"conversation"`
	Dir          string    `json:"dir,omitempty"`
	Mode         string    `json:"mode"`
	PromptChars  int       `json:"prompt_chars"`
	// Arm is empty when there is no suggestion.
	Arm Arm `json:"arm,omitempty"`
	Verdict
}

// Call is one use of a skill.
type Call struct {
	ID           string    `json:"id"`
	Time         time.Time `json:"time"`
	Conversation string    `json:"conversation"`
	Skill        string    `json:"skill"`
	// Dir says whose roster knows the skill's other names. It is not stored.
	Dir string `json:"dir,omitempty"`
	// Typed marks the user's own slash command. That is a use, but it follows no hint.
	Typed bool `json:"typed,omitempty"`
}

// ListingPrefix starts the names of the notes that hold a Listing. The rest is the conversation.
const ListingPrefix = "skill-listing/"

// Listing is how a conversation's skill listing is shortened. The client builds the listing again on a resume, and
// any other text would lose the cache, so this outlasts the settings and the roster that it came from.
type Listing struct {
	// Shortened names the skills that are listed without a description.
	Shortened []string `json:"shortened"`
	// SavedTokens is what each request saves.
	SavedTokens int `json:"saved_tokens"`
}

// History is the log of a period, oldest first, and what a summary of it needs besides.
type History struct {
	Since, Now time.Time
	Decisions  []Decision
	Calls      []Call
	// Ignored is the count of ignored hints in a row for each skill that has had a hint.
	Ignored map[string]int
	// Listings holds the shortened listings, and Requests the period's main requests, both by conversation.
	Listings map[string]Listing
	Requests map[string]int
}
