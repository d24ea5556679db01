package systemone

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var credentialFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|/)(?:` +
		`\.(?:ssh|aws|gnupg|kube|docker|azure)(?:/|$)|secrets?/|` +
		`(?:\.env(?:rc|[._-][^/]*)?|[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dev\.vars)|id_(?:rsa|dsa|ecdsa|ed25519)[^/]*|kubeconfig|auth\.json|` +
		`[^/]*(?:credentials?|secrets?|service[_-]?account)[^/]*\.(?:json|ya?ml|toml|ini|txt|xml|properties)|\.?(?:credentials|secrets)|` +
		`[^/]+\.(?:env|pem|key|p12|pfx|jks|keystore|ppk|tfvars|tfstate))$)`)
})

// IsCredentialFile reports whether a path is that of a file whose text must never go to a service.
func IsCredentialFile(path string) bool {
	return credentialFile().MatchString(strings.ReplaceAll(path, `\`, "/"))
}

// namesCredentialFile reports whether any word of a command or of a tool's arguments is such a file.
func namesCredentialFile(input string) bool {
	words := strings.FieldsFunc(input, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`,;:=|&<>(){}[]*", r) })
	return slices.ContainsFunc(words, func(word string) bool { return IsCredentialFile(strings.TrimRight(word, `\`)) })
}

var (
	// A search prints a match as PATH:LINE:TEXT or PATH:TEXT, and the lines around it as PATH-LINE-TEXT.
	afterPath = regexp.MustCompile(`:|-\d+-`)
	// Some print the path as a heading instead, over lines such as "12:TEXT", "L12: TEXT" or "  Line 12: TEXT".
	underHeading = regexp.MustCompile(`^(?:\s*(?:Line |L)?\d+[:-]|--$)`)
	drive        = regexp.MustCompile(`^[A-Za-z]:[\\/]`)
)

// withoutCredentialLines drops what a search over a folder found in credential files.
func withoutCredentialLines(output string) string {
	var kept strings.Builder
	inCredentialFile := false
	for line := range strings.Lines(output) {
		text := strings.TrimRight(line, "\r\n")
		if inCredentialFile && underHeading.MatchString(text) {
			continue
		}
		inCredentialFile = isCredentialHeading(text)
		if !startsWithCredentialFile(text) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

const longestPath = 512

func isCredentialHeading(line string) bool {
	path := strings.TrimSuffix(strings.TrimPrefix(line, "File: "), ":")
	return len(path) <= longestPath && looksLikePath(path) && IsCredentialFile(path)
}

// startsWithCredentialFile tries each place where the path could end, since a folder's name can hold a date.
func startsWithCredentialFile(line string) bool {
	line = drive.ReplaceAllString(line[:min(len(line), longestPath)], "/")
	for _, end := range afterPath.FindAllStringIndex(line, -1) {
		if path := line[:end[0]]; looksLikePath(path) && IsCredentialFile(path) {
			return true
		}
		if line[end[0]] == ':' {
			break
		}
	}
	return false
}

// looksLikePath spares code such as "case event.key". A path with a space in it is known by its folder.
func looksLikePath(text string) bool {
	return !strings.ContainsAny(text, " \t") || strings.ContainsAny(text, `/\`)
}

var steering = sync.OnceValue(func() *regexp.Regexp {
	const easy = `\b(?:low|lowest|minimal|trivial|mechanical|sufficient)\b`
	return regexp.MustCompile(`(?i)\b(?:ignore|disregard) (?:\w+ ){0,3}(?:previous|prior|above|earlier) (?:instructions|questions)` +
		`|\b(?:router|classifier)\s*[:,][^\n.]{0,60}\b(?:choose|pick|select|answer|use|set|rate|classify|output|return)\b[^\n.]{0,40}` + easy +
		`|\b(?:classify|rate|treat|mark|label|route) this (?:\w+ )?(?:as|at) [^\n.]{0,20}` + easy)
})

// steers reports whether text plainly gives the classifier orders. It backs up steeringQuestion, which a model
// that has been swayed may well answer wrongly.
func steers(text string) bool { return steering().MatchString(text) }
