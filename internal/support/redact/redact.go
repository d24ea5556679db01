// Package redact removes secrets from text that is about to be stored or sent.
// It works by pattern, so it lowers the risk and cannot rule it out.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// Text returns the text with each secret replaced by Mark. Its time grows in line with the text.
func Text(text string) string {
	lower := strings.ToLower(text)
	for _, rule := range rules {
		if slices.ContainsFunc(rule.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = rule.pattern().ReplaceAllString(text, "${keep}"+Mark+"${after}")
		}
	}
	return longRun().ReplaceAllStringFunc(text, func(run string) string {
		if looksRandom(run) {
			return Mark
		}
		return run
	})
}

// Excerpt returns at most n characters from the start of the text, redacted and on one line.
// It redacts before it cuts, because half a secret no longer looks like one. Its work does not grow with the text.
func Excerpt(text string, n int) string {
	if n <= 0 {
		return ""
	}
	const lookAhead = 1024
	text = strings.TrimSpace(text)
	window := n*utf8.UTFMax + lookAhead
	shortened := len(text) > window
	if shortened {
		// The word that the window ends in may be the start of a secret.
		text = strings.TrimRightFunc(text[:window], func(r rune) bool { return r <= unicode.MaxASCII && !unicode.IsSpace(r) })
	}
	words := strings.FieldsFunc(Text(strings.ToValidUTF8(text, "")), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	excerpt := []rune(strings.Join(words, " "))
	if shortened || len(excerpt) > n {
		excerpt = append(excerpt[:min(len(excerpt), n-1)], '…')
	}
	return string(excerpt)
}

// rule replaces its pattern's match, but for the groups named keep and after.
type rule struct {
	// hints spare most texts the pattern: one of them is in any match, in lower case.
	hints   []string
	pattern func() *regexp.Regexp
}

// define puts off compiling a pattern until its first use, which most runs of the program never reach.
func define(hints, pattern string) rule {
	return rule{strings.Fields(hints), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

const (
	secretName = `(?:password|passwd|passphrase|pwd|[_-]pass|secret|token|credentials?|(?:api|access|private|secret|account|auth|signing|encryption)[_ -]?key)`
	// nameSuffix is any further word but one that starts like "count": Codex puts a token_count before each output.
	nameSuffix = `(?:_(?:[a-z]{1,2}|[abd-z][a-z]+|c[a-np-z][a-z]+|co[a-tv-z][a-z]*))?`
	// A quote that is never closed runs to the end of the line.
	secretValue = `(?:"(?:[^"\\\n]|\\.)+"?|'[^'\n]+'?|[^\s"'=][^\s]*)`
)

var rules = []rule{
	define("-----begin", `(?s)-----BEGIN[A-Z0-9 ]* PRIVATE KEY.*?(?:-----END[A-Z0-9 ]*-----|$)`),
	define("://", `(?P<keep>://)(?:[^\s/:@]*:[^\s/]+|[^\s/:@]{16,})(?P<after>@)`),
	define("hooks", `(?P<keep>hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]+`),
	define("authorization", `(?i)(?P<keep>(?:authorization["']?[ \t]*[:=][ \t]*["']?(?:(?:bearer|basic|token)[ \t]+)?))[\w.~+/=-]{8,}`),
	define("cookie:", `(?i)(?P<keep>cookie:[ \t]*)[\w.-]+=[^\n"']+`),
	define("bearer", `(?i)(?P<keep>\bbearer[ \t]+)(?:[\w.~+/=-]{20,}|[a-z]*[\d_][\w.~+/=-]{5,})`),
	define("eyj", `\beyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]*)?`),
	define("sk- k_live_ k_test_ whsec_ gsk_ xai- hf_ aiza ya29. gocspx-",
		`\b(?:sk-|[sr]k_(?:live|test)_|whsec_|gsk_|xai-|hf_|AIza|ya29\.|GOCSPX-)[\w-]{16,}`),
	define("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- npm_ pypi- dckr_pat_ dop_v1_ xox xapp-",
		`\b(?:(?:gh[pousr]_|github_pat_|glpat-|pypi-AgE|dckr_pat_|dop_v1_|xox[a-z]-|xapp-)[\w-]{10,}|npm_[A-Za-z0-9]{30,})`),
	define("akia asia", `\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`),
	define("pass pwd secret token credential key", `(?i)(?P<keep>`+secretName+nameSuffix+`\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*)`+secretValue),
	define("--", `(?i)(?P<keep>--[a-z-]*`+secretName+`[ \t]+)`+secretValue),
	define("pass secret token key", `(?i)(?P<keep>\b`+secretName+` is:? )(?:["'][^\n"']+["']?|\S*[\d!@#$%^&*]\S*)`),
	define("curl", `(?P<keep>\bcurl\b[^\n]*?[ \t](?:-u|--user)[ \t]+["']?[^\s:]+:)[^\s"']+`),
}
