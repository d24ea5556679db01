package trial

import (
	"regexp"
	"strings"
	"sync"
)

// correctionReach keeps pasted logs and long requests out: an objection comes first.
const correctionReach = 160

var objection = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`^(no|nope|wrong|incorrect)([,.!:]| -| wait| no\b| that| i (said|meant|asked))`,
		`^(nope|wrong|incorrect)$`,
		`^(please )?(undo|revert) (that|this|it|your|the last)\b`,
		`\b(thats|that is|this is|its|youre|you are) (still |just |all )?(wrong|incorrect|not (right|correct))\b`,
		`\bnot what i (asked|meant|wanted|said)\b`,
		`\bi (told|asked) you\b`,
		`\byou (broke|forgot|missed|ignored|misunderstood|didnt|did not|shouldnt have)\b`,
		`\bstill (fail|broken|crash|wrong|not work|doesnt|does not|isnt|getting|seeing|happen)`,
		`\b(that|it|this) (didnt|did not|doesnt|does not) (work|help|fix)\b`,
		`\bsame (error|problem|failure)\b`,
	}, "|"))
})

var apostrophes = strings.NewReplacer("'", "", "’", "")

// IsCorrection reports whether a prompt opens by objecting to the work before it. It knows English phrases only.
// It reads both arms alike, so its mistakes blur a difference and do not make one.
func IsCorrection(prompt string) bool {
	prompt = strings.TrimLeft(prompt, "\ufeff \t\r\n")
	opening := apostrophes.Replace(strings.ToLower(prompt[:min(len(prompt), correctionReach)]))
	return objection().MatchString(strings.Join(strings.Fields(opening), " "))
}
