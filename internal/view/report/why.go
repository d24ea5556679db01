package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// maxChangesShown keeps a turn that moves at every step to one screen.
const maxChangesShown = 5

// Text explains the turn in plain words.
func (t *Turn) Text() string {
	first := t.First
	lines := slices.Concat(
		labelled("Conversation", t.Conversation.String()),
		promptLines(first),
		labelled("Model", fmt.Sprintf("%s, %s", modelPhrase(first), modePhrase(first))),
		labelled("Wanted", wantedPhrase(first)),
		verdictLines(first.Verdict),
		t.judgingLines(),
		labelled("Delivery", deliveryPhrase(first)),
		labelled("Then", t.changePhrases()...),
		labelled("Requests", t.requestsPhrase()),
		labelled("Failures", t.failuresPhrase()),
		labelled("Cache", t.cachePhrase()),
		labelled("Tokens", t.tokenPhrases()...),
	)
	return t.headline() + "\n\n" + render(lines)
}

func (t *Turn) headline() string {
	first := t.First
	text := "The last turn went out at " + first.Sent.String()
	switch {
	case first.Sent == level.Unset:
		text = "The last turn went out with no effort level"
	case first.Usual == level.Unset:
	case first.Sent > first.Usual:
		text += ", above your usual " + first.Usual.String()
	case first.Sent < first.Usual:
		text += ", below your usual " + first.Usual.String()
	default:
		text += ", your usual level"
	}
	if t.Sent != first.Sent {
		text += ", and then moved to " + levelName(t.Sent)
	}
	if first.Mode == policy.Shadow && first.Wanted != first.Sent {
		text += ". Enforce mode would have wanted " + levelName(first.Wanted)
	}
	return text + "."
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
	switch rec.Mode {
	case policy.Enforce:
		return fmt.Sprintf("in enforce mode with the goal %s", rec.Goal)
	case policy.Shadow:
		return "in shadow mode, which logs the pick and changes nothing"
	default:
		return "not routed"
	}
}

var deciders = map[policy.Source]string{
	policy.SourceMinimum:    "decided by you",
	policy.SourceCorrection: "decided by you",
	policy.SourceHand:       "decided by you",
	policy.SourceAuto:       "picked by the router",
	policy.SourceClient:     "left to the client",
}

func wantedPhrase(rec record.Record) string {
	return fmt.Sprintf("%s, %s: %s", levelName(rec.Wanted), cmp.Or(deciders[rec.Source], "decided by "+string(rec.Source)), rec.Reason)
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
	texts = append(texts, fmt.Sprintf("enough context %.0f%%, continues the last task %.0f%%", 100*verdict.Sufficient, 100*verdict.Continues))
	return labelled("Classifier", texts...)
}

// Percentages gives the probability of each level.
func Percentages(p classify.Probabilities) string {
	return fmt.Sprintf("low %.0f%%, medium %.0f%%, high %.0f%%, xhigh %.0f%%", 100*p.Low, 100*p.Medium, 100*p.High, 100*p.XHigh)
}

var deliveries = map[shift.Delivery]string{
	shift.None:   "nothing was changed",
	shift.Cold:   "changed when there was no cache to lose",
	shift.InBand: "changed inside the history, which is meant to keep the cache",
	shift.Paid:   "changed by rewriting the cache",
	shift.Held:   "the wanted level was not delivered",
}

func deliveryPhrase(rec record.Record) string {
	text := fmt.Sprintf("%s: %s", rec.Delivery, deliveries[rec.Delivery])
	switch {
	case rec.ShiftPrice == 0:
		return text
	case rec.Delivery == shift.Held:
		return text + "; it would have cost an estimated " + dollars(rec.ShiftPrice)
	default:
		return text + ", at an estimated " + dollars(rec.ShiftPrice)
	}
}

func (t *Turn) changePhrases() (phrases []string) {
	earlier := max(0, len(t.Changes)-maxChangesShown)
	if earlier > 0 {
		phrases = append(phrases, count(earlier, "earlier change")+", which `effort log` shows")
	}
	for _, rec := range t.Changes[earlier:] {
		phrases = append(phrases, fmt.Sprintf("sent %s (%s); wanted %s", levelName(rec.Sent), rec.Delivery, wantedPhrase(rec)))
	}
	return phrases
}

func (t *Turn) requestsPhrase() string {
	return number(t.Requests) +
		unlessZero(t.OtherRequests, ", and %s by subagents or the client itself") +
		unlessZero(t.Rejected, "; %s refused by the provider") +
		unlessZero(t.Unfinished, "; %s not finished")
}

func unlessZero(n int, format string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(format, number(n))
}

func (t *Turn) failuresPhrase() string {
	if t.Failures == 0 {
		return "none"
	}
	if t.Raises == 0 {
		return count(t.Failures, "failed tool call") + ", and no raise"
	}
	return count(t.Failures, "failed tool call") + ", which raised the wanted level by " + number(t.Raises)
}

func (t *Turn) cachePhrase() string {
	if len(t.Cache) == 0 {
		return "not known: no reply has reported its usage"
	}
	return fmt.Sprintf("%s, %s, %s cold", count(t.Cache[shift.CacheHit], "hit"), count(t.Cache[shift.CacheMiss], "miss"), number(t.Cache[shift.CacheCold])) +
		unlessZero(t.MissesAfterChange, "; %s missed right after a change of ours") +
		unlessZero(t.Recached, "; %s tokens re-cached")
}

func (t *Turn) tokenPhrases() []string {
	usage := t.Usage
	if usage == (step.Usage{}) {
		return nil
	}
	tokens := fmt.Sprintf("%s read from the cache, %s written to it, %s uncached, %s output",
		number(usage.CacheRead), number(usage.CacheWrite), number(usage.Input), number(usage.Output)) +
		unlessZero(usage.Reasoning, " (%s reasoning)")
	switch {
	case t.Cost == 0:
		return []string{tokens, "no estimate of the cost: the catalog has no price for this model"}
	case t.Unpriced > 0:
		return []string{tokens, fmt.Sprintf("an estimated %s at list prices, without %s", dollars(t.Cost), count(t.Unpriced, "unpriced request"))}
	default:
		return []string{tokens, fmt.Sprintf("an estimated %s at list prices", dollars(t.Cost))}
	}
}

func modelPhrase(rec record.Record) string {
	if rec.AssumedFrom != "" {
		return fmt.Sprintf("%s (assumed to be like %s)", rec.Model, rec.AssumedFrom)
	}
	return cmp.Or(rec.Model, "unknown")
}
