package report

import (
	"cmp"
	"fmt"

	"effort/internal/router/policy"
	"effort/internal/store"
)

// Correction is what came of a user saying that a turn deserved another level.
type Correction struct {
	Conversation Conversation `json:"conversation"`
	Label        store.Label  `json:"label"`
	// Acts says that the next typed turn will want the label's level.
	Acts bool `json:"acts"`
}

// Text says what was kept, and what will happen next.
func (c Correction) Text() string {
	text := fmt.Sprintf("Labelled the last typed turn %s; it went out at %s.\n", c.Label.Level, levelName(c.Label.Sent))
	if c.Acts {
		return text + fmt.Sprintf("Your next prompt there asks for %s.\n", c.Label.Level)
	}
	return text + Clean(fmt.Sprintf("Only the label was kept, because the conversation is in %s mode. Corrections act after `effort mode enforce -c %s`.",
		cmp.Or(c.Conversation.Mode, policy.Off), c.Conversation.Short)) + "\n"
}
