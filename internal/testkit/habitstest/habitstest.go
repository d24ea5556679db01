// Package habitstest gives the clients' habits to tests of the packages that package known itself imports.
package habitstest

import (
	claude "effort/internal/client/claude/habits"
	codex "effort/internal/client/codex/habits"
	gemini "effort/internal/client/gemini/habits"
	"effort/internal/client/habit"
	opencode "effort/internal/client/opencode/habits"
	pi "effort/internal/client/pi/habits"
)

// All holds the habits of every client.
var All = habit.Set{claude.Habits, codex.Habits, gemini.Habits, opencode.Habits, pi.Habits}
