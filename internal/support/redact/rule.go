package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A rule finds one form of secret.
type rule struct {
	// hints spare most texts the pattern: one of them is in any match, in lower case.
	hints   []string
	pattern func() *regexp.Regexp
	// group holds the secret. Zero means the first group that matched any text, or else the whole match.
	group int
	// accept, if set, tells a secret from an ordinary word in its place.
	accept func(secret string) bool
}

// lazily puts off compiling a pattern until its first use, which most runs of the program never reach.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func define(hints, pattern string) rule {
	return rule{hints: strings.Fields(hints), pattern: lazily(pattern)}
}

func (r rule) when(accept func(secret string) bool) rule {
	r.accept = accept
	return r
}

func applyAll(rules []rule, text string) string {
	lower := strings.ToLower(text)
	for _, r := range rules {
		text = r.apply(text, lower)
	}
	return text
}

// applyNearNames applies nameRules to each line that has a name, together with the few lines after it.
func applyNearNames(text string) string {
	const reach = 3
	var done, near strings.Builder
	hints, left := strings.Fields(nameHints), 0
	for line := range strings.Lines(text) {
		switch lower := strings.ToLower(line); {
		case containsAny(lower, hints) && nameStart().MatchString(lower):
			left = reach
		case left == 0:
			done.WriteString(applyAll(nameRules, near.String()) + line)
			near.Reset()
			continue
		case strings.TrimSpace(line) != "":
			left--
		}
		near.WriteString(line)
	}
	return done.String() + applyAll(nameRules, near.String())
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// apply replaces the rule's secrets in a text. Lower is that text in lower case, from before any replacement.
func (r rule) apply(text, lower string) string {
	if !containsAny(lower, r.hints) {
		return text
	}
	var kept strings.Builder
	done := 0
	for _, match := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
		if from, to := r.secretIn(match); r.accept == nil || r.accept(text[from:to]) {
			kept.WriteString(text[done:from] + Mark)
			done = to
		}
	}
	return kept.String() + text[done:]
}

func (r rule) secretIn(match []int) (from, to int) {
	for group := range slices.Chunk(match[2*max(1, r.group):], 2) {
		if group[0] < group[1] {
			return group[0], group[1]
		}
	}
	return match[0], match[1]
}
