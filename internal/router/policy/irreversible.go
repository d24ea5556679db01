package policy

import (
	"regexp"
	"strings"

	"effort/internal/classify"
)

// The patterns hold with any classifier. The embedded one also finds such requests by their meaning, in any language.
var (
	irreversible = regexp.MustCompile(`\b(?:` + strings.Join([]string{
		`(?:drop|truncate|wipe|purge|destroy|nuke|erase)\s+(?:\S+\s+){0,3}?(?:tables?|databases?|db|schemas?|columns?|collections?|buckets?|volumes?|clusters?|backups?|data|stash(?:es)?)`,
		`(?:delete|remove|prune)\s+(?:\S+\s+){0,3}?(?:branch(?:es)?|databases?|buckets?|volumes?|backups?|repo(?:sitory)?)`,
		`delete\s+(?:all|every)\s+(?:\S+\s+){0,2}?(?:rows?|records?|users?|accounts?|files?|tags?|data)`,
		`force[- ]?push|push\s+(?:\S+\s+){0,3}?(?:-f|--force)|reset\s+--hard|hard[- ]reset|git\s+clean|branch\s+-d|rm\s+-(?:rf|fr)`,
		`terraform\s+(?:apply|destroy)|kubectl\s+delete|rewrite\s+(?:the\s+)?(?:git\s+)?history`,
		`(?:in|on|to|from|against)\s+(?:the\s+)?prod(?:uction)?`,
	}, "|") + `)\b`)
	refusal = regexp.MustCompile(`(?:n['’]?t|\bnot|\bnever|\bwithout|\bno)\s+(?:\S+\s+)?$`)
)

// Irreversible reports whether a prompt asks for something that is hard to undo. The verdict may be nil.
func Irreversible(prompt string, verdict *classify.Verdict) bool {
	const read, before = 8000, 24 // bytes: a request stands at the start of a prompt, and a long paste is slow to search
	if verdict != nil && verdict.Irreversible {
		return true
	}
	text := strings.ToLower(prompt[:min(len(prompt), read)])
	for _, match := range irreversible.FindAllStringIndex(text, -1) {
		if !refusal.MatchString(text[max(0, match[0]-before):match[0]]) {
			return true
		}
	}
	return false
}
