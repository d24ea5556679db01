// Package skills suggests at most one of the user's skills for a prompt, and measures whether the hint is taken.
package skills

import (
	"context"
	"time"

	"effort/internal/skills/skilllog"
)

// Mode is the skills setting.
type Mode string

// The modes. Shadow logs a suggestion and adds nothing.
const (
	Off    Mode = "off"
	Shadow Mode = "shadow"
	Inject Mode = "inject"
)

// MuteAfter is how many hints in a row a skill may have ignored.
const MuteAfter = 20

// Store keeps the log. Its reads see this process's earlier writes.
type Store interface {
	SaveSkillDecision(d skilllog.Decision)
	SaveSkillCall(c skilllog.Call)
	// SkillSeen reports whether the conversation called the skill, or had it suggested afresh, since a time.
	SkillSeen(ctx context.Context, conversation, skill string, since time.Time) (bool, error)
	// SkillIgnored counts the skill's hints whose window has closed, since the model last called it after a hint
	// or a muted suggestion.
	SkillIgnored(ctx context.Context, skill string, now time.Time) (int, error)
	Note(ctx context.Context, name string, now time.Time, into any) (bool, error)
	SaveNote(ctx context.Context, name string, value any, expires time.Time)
}
