package policy

import (
	"regexp"
	"strings"

	"effort/internal/level"
)

var (
	cue = regexp.MustCompile(`\b(ultrathink|think\s+((very|really)\s+)?(hard|harder|deeply|carefully)|take\s+your\s+time)($|[^\w-])`)
	// An unclosed fence runs to the end of the text.
	codeFence = regexp.MustCompile("(?s)```.*?(```|$)|~~~.*?(~~~|$)")
)

// cueFloor returns the floor that typed text asks for, if any. Code fences are quoted, not said.
func cueFloor(typed string) level.Level {
	typed = strings.ToLower(typed)
	// The patterns are slow on a long paste, and nearly every prompt lacks both words.
	if !strings.Contains(typed, "think") && !strings.Contains(typed, "your") {
		return level.Unset
	}
	if cue.MatchString(codeFence.ReplaceAllString(typed, "\x00")) {
		return level.XHigh
	}
	return level.Unset
}
