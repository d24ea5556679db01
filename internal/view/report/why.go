package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"effort/internal/classify"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/view/explain"
)

// maxChangesShown keeps a turn that moves at every step to one screen.
const maxChangesShown = 5

// Text explains the turn. Details adds what the classifier said, and the tokens.
func (t *Turn) Text(commands explain.Commands, details bool) string {
	first := t.First
	// A refusal that a retry has overcome needs no advice, and one that ended the turn does.
	first.Status = t.lastStatus
	e, ending := explain.Decision(first, commands), ""
	if t.Sent != first.Sent {
		ending = fmt.Sprintf("It then moved to %s.", levelName(t.Sent))
	}
	lines := slices.Concat(
		labelled("Then", t.changePhrases()...),
		labelled("Conversation", t.Conversation.String()),
		promptLines(first),
		labelled("Model", fmt.Sprintf("%s, %s", modelPhrase(first), modePhrase(first))),
		labelled("Requests", t.requestsPhrase()),
		t.usageLines(),
	)
	if details {
		lines = slices.Concat(lines, t.tokenLines(), verdictLines(first.Verdict), t.judgingLines())
	}
	return paragraph(explain.Join(e.Answer, ending, e.Failure), e.Reason, e.Advice) + "\n" + render(lines)
}

func promptLines(first record.Record) []Line {
	switch {
	case first.Kind == step.Notification:
		return labelled("Prompt", "none: a background notification started this turn")
	case first.Prompt == "" || quote(first.Prompt) == `"`+first.Prompt+`"`:
		// The conversation's line already shows all that was kept.
		return nil
	default:
		return labelled("Prompt", `"`+first.Prompt+`"`)
	}
}

func modePhrase(rec record.Record) string {
	if rec.Mode == policy.Enforce || rec.Mode == policy.Shadow {
		return fmt.Sprintf("in %s mode with the goal %s", rec.Mode, rec.Goal)
	}
	return "with the router off"
}

func verdictLines(verdict *classify.Verdict) []Line {
	if verdict == nil {
		return nil
	}
	who := strings.TrimSpace(verdict.Classifier + " " + verdict.Version)
	if verdict.Unfamiliar {
		return labelled("Classifier", who+" found the prompt unlike any that it knows")
	}
	texts := []string{fmt.Sprintf("%s (%s)", Percentages(verdict.Effort), who)}
	if verdict.Work != (classify.Probabilities{}) {
		texts = append(texts, "for how hard the work is: "+Percentages(verdict.Work))
	}
	texts = append(texts, fmt.Sprintf("%.0f%% sure that the prompt says enough, %.0f%% that it continues the last task", 100*verdict.Sufficient, 100*verdict.Continues))
	return labelled("Classifier", texts...)
}

// Percentages gives the probability of each level.
func Percentages(p classify.Probabilities) string {
	return fmt.Sprintf("low %.0f%%, medium %.0f%%, high %.0f%%, xhigh %.0f%%", 100*p.Low, 100*p.Medium, 100*p.High, 100*p.XHigh)
}

func (t *Turn) changePhrases() (phrases []string) {
	earlier := max(0, len(t.Changes)-maxChangesShown)
	if earlier > 0 {
		phrases = append(phrases, count(earlier, "earlier change")+", which `effort log` shows")
	}
	for _, rec := range t.Changes[earlier:] {
		phrases = append(phrases, fmt.Sprintf("at %s: %s", levelName(rec.Sent), brief(rec)))
	}
	return phrases
}

// brief says in a few words why a request went out at its level.
func brief(rec record.Record) string { return explain.Decision(rec, explain.InShell("")).Brief }

func (t *Turn) requestsPhrase() string {
	text := number(t.Requests) +
		unlessZero(t.OtherRequests, ", and %s by subagents or the client itself") +
		unlessZero(t.Rejected, "; %s refused by the provider") +
		unlessZero(t.Unfinished, "; %s not finished")
	if t.Failures > 0 {
		text += "; " + count(t.Failures, "tool call") + " failed"
	}
	return text
}

func unlessZero(n int, format string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(format, number(n))
}

func (t *Turn) usageLines() []Line {
	if t.Usage == (step.Usage{}) {
		return labelled("Cost", "not known: no reply has reported its usage")
	}
	cost := "not known: effort has no price for this model"
	if t.Cost > 0 {
		cost = "an estimated " + dollars(t.Cost) + " at list prices" + unlessZero(t.Unpriced, ", leaving out %s of the requests, for which effort has no price")
	}
	return []Line{{"Cache", cachePhrase(t.Cache[shift.CacheHit], t.Cache[shift.CacheMiss], t.MissesAfterChange, t.Recached)}, {"Cost", cost}}
}

// cachePhrase takes the requests that had a cache to find, and the tokens that the misses sent again.
func cachePhrase(hits, misses, afterChange, recached int) string {
	if hits+misses == 0 {
		return "there was none to reuse yet"
	}
	if misses == 0 {
		return "kept: " + count(hits, "request") + " reused it, and none lost it"
	}
	cause := "none"
	if afterChange > 0 {
		cause = number(afterChange)
	}
	return fmt.Sprintf("lost in %s of %s (%s right after effort changed the level), so %s were paid for again",
		number(misses), count(hits+misses, "request"), cause, count(recached, "token"))
}

func (t *Turn) tokenLines() []Line {
	usage := t.Usage
	if usage == (step.Usage{}) {
		return nil
	}
	return labelled("Tokens", fmt.Sprintf("%s read from the cache, %s written to it, %s uncached, %s output",
		number(usage.CacheRead), number(usage.CacheWrite), number(usage.Input), number(usage.Output))+
		unlessZero(usage.Reasoning, " (%s reasoning)"))
}

func modelPhrase(rec record.Record) string {
	if rec.AssumedFrom != "" {
		return fmt.Sprintf("%s (assumed to be like %s)", rec.Model, rec.AssumedFrom)
	}
	return cmp.Or(rec.Model, "unknown")
}
