package report

import (
	"cmp"
	"fmt"
	"time"

	"effort/internal/correction"
	"effort/internal/router/policy"
	"effort/internal/store"
)

// Correction is what came of a user saying that a turn deserved another level.
type Correction struct {
	Conversation Conversation `json:"conversation"`
	Label        store.Label  `json:"label"`
	// Acts says that the next typed turn will want the label's level.
	Acts bool `json:"acts"`
	// ID is the saved correction's. Lasts says that the same request will want its level too.
	ID    string `json:"id"`
	Lasts bool   `json:"lasts"`
}

// Text says what was kept, and what will happen next.
func (c Correction) Text() string {
	text := fmt.Sprintf("Noted: your last prompt deserved %s, and went out at %s.\n", c.Label.Level, levelName(c.Label.Sent))
	if c.Lasts {
		text += fmt.Sprintf("In enforce mode the same request gets %s from now on, in any conversation. To undo that: effort wrong --forget %s\n", c.Label.Level, c.ID)
	}
	if c.Acts {
		return text + fmt.Sprintf("Your next prompt there asks for %s.\n", c.Label.Level)
	}
	return text + Clean(fmt.Sprintf("Nothing changes there yet, because the conversation is in %s mode. Corrections act after `effort mode enforce -c %s`.",
		cmp.Or(c.Conversation.Mode, policy.Off), c.Conversation.Short)) + "\n"
}

// CorrectionsText lists corrections. Forget is the command that takes the ID of one.
func CorrectionsText(set correction.Set, forget string, now time.Time) string {
	if len(set) == 0 {
		return "You have made no corrections.\n"
	}
	rows := [][]string{{"ID", "LEVEL", "MADE", "REQUEST"}}
	for _, c := range set {
		rows = append(rows, []string{c.ID, c.Level.String(), ago(c.Time, now), correctedRequest(c)})
	}
	return aligned(rows) + fmt.Sprintf("\nTo drop one: %s ID\n", forget)
}

// ForgottenText confirms that a correction is gone.
func ForgottenText(c correction.Correction) string {
	return Clean(fmt.Sprintf("Forgot the correction to %s: %s", c.Level, correctedRequest(c))) + "\n"
}

func correctedRequest(c correction.Correction) string {
	text := "a request whose text was not kept"
	if c.Prompt != "" {
		text = quote(c.Prompt)
	}
	if !c.Lasts {
		text += " (that turn only)"
	}
	return text
}
