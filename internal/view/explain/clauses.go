package explain

import (
	"cmp"
	"regexp"
	"strings"

	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// The first release stored these in its reasons.
var (
	oldRange = regexp.MustCompile(`; (\w+) is outside the band of (\w+) to (\w+)`)
	oldWords = strings.NewReplacer("the phase ", "the route ")
)

// clauses splits a record's reason into why the level was wanted, and what then came of delivering it.
func clauses(reason string) (cause, rest string) {
	if m := oldRange.FindStringSubmatch(reason); m != nil {
		allowed := policy.Band{Floor: level.FromWire(m[2]), Ceiling: level.FromWire(m[3])}
		reason = strings.Replace(reason, m[0], allowed.Excluding(level.FromWire(m[1])), 1)
	}
	cause, rest, _ = strings.Cut(oldWords.Replace(reason), "; ")
	return cmp.Or(cause, "no reason was recorded"), rest
}
