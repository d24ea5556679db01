package policy

import (
	"cmp"
	"regexp"
	"strings"

	"effort/internal/router/step"
)

// The patterns take text in lower case. A word that they mistake for work only costs a search its lowest level.
var (
	searchingType = regexp.MustCompile(`^(explorer?|search(er)?|scout|finder|reader|codebase investigator)$`)
	searches      = regexp.MustCompile(`\b(list|find|search|locate|grep|look (up|for|through|at|around)|read|count|explore|scan|map|` +
		`summari[sz]e|show|fetch|where|which)\b`)
	edits = regexp.MustCompile(`\b(edit|write|rewrite|create|add|insert|append|implement|change|modify|update|fix|patch|repair|resolve|correct|` +
		`refactor|rename|move|replace|remove|delete|drop|migrate|port|convert|upgrade|bump|apply|make|build|generate|install|commit|push|merge|` +
		`revert|deploy|clean|format|simplify|optimi[sz]e|improve|save|worker|implementer|editor|fixer|writer|coder)\b`)
	judges = regexp.MustCompile(`\b(review(s|er|ing)?|audit(or|ing)?|verif(y|ier)|validate|check|critique|assess|evaluate|judge|debug(ger|ging)?|` +
		`diagnose|investigate|why|root cause|bugs?|defects?|flaws?|issues|problems?|mistakes?|wrong|incorrect|broken|fail(s|ing)|` +
		`vulnerab\w+|security|races?|deadlocks?|leaks?|regressions?|crash(es)?|plan(ner)?|design|architect)\b`)
	// forbidden is a prohibition such as "do not edit or create files", up to the end of its clause.
	forbidden = regexp.MustCompile(`\b(do not|don['’]t|never|without|must not)\b[^.,;:\n]*`)
)

// onlyReads reports whether a subagent searches or reads, and neither edits, reviews nor hunts for defects.
func onlyReads(st step.Step) bool {
	words := strings.NewReplacer("_", " ", "-", " ")
	agentType := words.Replace(strings.ToLower(cmp.Or(st.Task.Type, st.AgentType)))
	text := agentType + ". " + forbidden.ReplaceAllString(strings.ToLower(st.Text), "")
	if judges.MatchString(text) {
		return false
	}
	return searchingType.MatchString(agentType) || searches.MatchString(text) && !edits.MatchString(text)
}
