package policy

import (
	"regexp"
	"slices"
	"strings"
)

// CueNames lists the cues. "think hard" stands for its variants too.
var CueNames = []string{"ultrathink", "think hard", "take your time"}

// The groups are in the order of CueNames. All the patterns here read lower case.
var cue = regexp.MustCompile(`\b(?:(ultrathink)|(think\s+(?:(?:very|really)\s+)?(?:hard|harder|deeply|carefully))|(take\s+your\s+time))\b`)

// quotations match text that the user shows rather than says. They are blanked in this order.
var quotations = []*regexp.Regexp{
	// An unclosed fence runs to the end of the text.
	regexp.MustCompile("(?s)```.*?(```|$)|~~~.*?(~~~|$)"),
	// A diff's hunk, an indented block, and a quoted or commented line.
	regexp.MustCompile(`(?m)^@@ .*(?:\n[-+ ].*)*|^-.*\n\+.*`),
	regexp.MustCompile(`(?::|\n)[ \t\r]*(?:\n(?: {4}|\t)[ \t]*(?:[^-*\d\s].*)?)+`),
	regexp.MustCompile(`(?m)(?:^[ \t]*>|(?:^|[ \t])//).*`),
	// A line of a log, or of a search's output.
	regexp.MustCompile(`(?m)^[ \t]*(?:\[?(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d)|(?:info|warn|warning)(?::|  |\t| \[| \d)|\[(?:info|warn|warning|error|debug)\]|\S+\.\w+:\d+:).*`),
	regexp.MustCompile(`(?s)/\*\s.*?\*/`),
	regexp.MustCompile(`(?s)<!--.*?-->|<(?:[abip]|h\d|em|strong|span|div|li|td|label|button|title)\b[^<>]*>[^<>]*</`),
	regexp.MustCompile("`[^`\n]+`"),
	// A mark that follows a letter or a digit opens nothing: it is an apostrophe, or inches.
	regexp.MustCompile(`\B"[^"]*"`),
	regexp.MustCompile(`\B'\S.*?'\B`),
	regexp.MustCompile(`[“„«「][^“”„«»「」]*[”“»」]`),
}

const (
	negation  = `(?:(?:do|does|did|is|need|should|must|wo|would|ca)n'?t|cannot|not|never|no|nothing|unnecessary)`
	declining = `(?:(?:do|does|need|should|must|wo|would)n'?t|not|never|without|avoid|skip|stop|rather than|instead of|` +
		`no (?:need|reason|point)|unnecessary)` +
		`(?: (?:you|i|to|for|in|a|an|any|the|it|really|even|ever|need|needed|have|want|bother|with|try|use|using|go|necessary|required|worth|expected|` +
		`(?:ultrathink|overthink(?: it)?|think \w+|take your time) n?or))*|` + negation + `(?: \w+){0,3} to`
	naming = `(?:the|words?|phrases?|keywords?|cues?|strings?|reads|called|named|titled|labell?ed|mentions? of|of|about|between|like|` +
		`disable|turn off|has|(?:tests?|docs?|support|alias) for|rename|replace|remove|delete|add|drop|change|translate|spell|explain|define|document|support|match|detect|handle|contains?|containing|mentions?|` +
		`typ(?:ing|ed|es)|(?:grep|search|look)(?: for)?|what's|is|does|(?:with|commit) (?:message|text|title)|` +
		`(?:label|text|title|heading|caption|message|tooltip|placeholder|button) (?:to|from))`
	reporting   = `(?:says?|said|saying|reads|prints?|printed|shows?|showed|displays?|writes?|wrote|outputs?|returns?|replied|(?:tells?|told) (?:me|us|them))(?::| to)?(?: please)?`
	introducing = `(?:line|typo in|sentence|comment|message|heading|title|label|slogan|(?:translate|reword|rephrase|proofread)(?: \w+){0,3}):(?: please)?`
	someoneElse = `(?:i|i'll|i'd|i've|let me|we had|he|she|they|people|users?|readers?|reviewers?|students?|customers?)` +
		`(?: (?:to|will|should|must|can|can'?t|cannot|need|needs|have|has|had|want|always|often|also|still|really|just))*`
)

// These match what stands right before and after a cue that asks for nothing: it is declined, named, reported, part
// of an identifier, or somebody else's thinking.
var (
	idleBefore = regexp.MustCompile(`(?:\b(?:` + strings.Join([]string{declining, naming, reporting, introducing, someoneElse}, "|") + `) |\w[-/(]|[@$=]|(?:^| )\.)$`)
	idleAfter  = regexp.MustCompile(`^(?:-\w|[/(]| ?=| off\b|\.(?:md|txt|go|[jt]sx?|py|rs|json|toml|ya?ml|sh)\b| (?:keywords?|cues?|phrase|flag|option|setting|feature|button|label|` +
		`cod(?:ed|ing)|links?|drives?|disks?|means|isn'?t|is (?:not|unnecessary|overkill)|not (?:needed|necessary|required))\b)`)
	askedAnyway = regexp.MustCompile(`\b(?:why not|why don'?t you|if not|or not|i (?:said|say)(?::| to)?|(?:forget|fail|hesitate|afraid|sure|so|but|and)(?: \w+){0,2} to|it is|this is|(?:what|how|why|where)(?: \w+){1,3} (?:is|does)) $`)

	plainMarks = strings.NewReplacer("’", "'", "‘", "'", "\u00a0", " ")
	blanks     = regexp.MustCompile(`[ \t*]+`)
)

// cuesIn names the cues with which a text asks for more thought.
func cuesIn(typed string) (names []string) {
	text := strings.ToLower(typed)
	// The patterns are slow on a long paste, and nearly every prompt lacks these words.
	if !strings.Contains(text, "think") && !strings.Contains(text, "your") || !cue.MatchString(text) {
		return nil
	}
	text = withoutQuotations(plainMarks.Replace(strings.TrimSpace(text)))
	for _, match := range cue.FindAllStringSubmatchIndex(text, -1) {
		for i, name := range CueNames {
			if match[2*(i+1)] >= 0 && !slices.Contains(names, name) && asks(text[:match[0]], name, text[match[1]:]) {
				names = append(names, name)
			}
		}
	}
	return names
}

func withoutQuotations(text string) string {
	// Quotes around a whole prompt are left over from a shell.
	if strings.Count(text, `"`) == 2 && text[0] == '"' && text[len(text)-1] == '"' {
		text = text[1 : len(text)-1]
	}
	for _, quotation := range quotations {
		text = quotation.ReplaceAllString(text, "\x00")
	}
	return text
}

func asks(before, name, after string) bool {
	const nearby = 80
	before = blanks.ReplaceAllString(before[max(0, len(before)-nearby):], " ")
	after = blanks.ReplaceAllString(after[:min(len(after), nearby)], " ")
	// "No ultrathink" declines, where "no think hard" lacks a comma.
	if name == "ultrathink" && strings.HasSuffix(" "+before, " no ") {
		return false
	}
	return (!idleBefore.MatchString(before) || askedAnyway.MatchString(before)) && !idleAfter.MatchString(after)
}
