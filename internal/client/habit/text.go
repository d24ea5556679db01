package habit

import (
	"slices"
	"strings"

	"effort/internal/wire"
)

// Kind says what a text under the user's name is.
type Kind uint8

const (
	// Typed is any text that no opening marks.
	Typed Kind = iota
	// Injected is context that the client added.
	Injected
	// MidTurn is what the user typed while a turn ran.
	MidTurn
	// Skill is the command with which the user started a skill.
	Skill
	// Notice is a report from a subagent or a background task.
	Notice
	// UserShell is a command that the user ran, whose output the model is about to read.
	UserShell
	// Interruption says that the user stopped the turn before.
	Interruption
	// Summary stands for the history that a compaction dropped.
	Summary
	// Receipt is a reply that the client wrote in the model's name.
	Receipt
	// FilesStart precedes the files that a prompt names.
	FilesStart
	// FilesEnd follows them.
	FilesEnd
	// FileName announces one attached file, which is the next part.
	FileName
)

// An Opening lists how the texts of one kind start.
type Opening struct {
	Kind  Kind
	Texts []string
	// Whole says that nothing may follow.
	Whole bool
}

// KindOf tells a text by its start, which has no leading space.
func (s Set) KindOf(form Form, start string) Kind {
	for _, h := range s {
		if h.Form != form && !h.AnyForm {
			continue
		}
		for _, o := range h.Openings {
			if slices.Contains(o.Texts, start) || !o.Whole && wire.HasPrefix(start, o.Texts...) {
				return o.Kind
			}
		}
	}
	return Typed
}

// Words returns the user's own words in a text of some kind.
func (s Set) Words(form Form, kind Kind, text string) string {
	for _, h := range s {
		if h.Form == form && h.Words != nil {
			text = h.Words(kind, text)
		}
	}
	return text
}

// Between returns the trimmed text from an opening to the next closing, or nothing without that opening.
func Between(text, opening, closing string) string {
	_, text, _ = strings.Cut(text, opening)
	text, _, _ = strings.Cut(text, closing)
	return strings.TrimSpace(text)
}
