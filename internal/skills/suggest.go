package skills

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"effort/internal/classify"
	"effort/internal/skills/lexical"
	"effort/internal/skills/roster"
	"effort/internal/skills/skilllog"
)

const (
	maxPromptChars = 4000
	// gateBar is the gate under which the narrow pass is not made.
	gateBar = 0.30
)

// The reasons that both judges give.
const (
	reasonGate     = "the prompt does not call for a procedure"
	reasonNoneNear = "no skill comes near the prompt"
	reasonNoFit    = "no skill fits well enough"
	reasonFits     = "it fits the prompt"
)

// Judge makes the wide and the narrow pass over a roster that is not empty. With an error, the verdict holds what
// was learned before it.
type Judge interface {
	Judge(ctx context.Context, prompt string, r *roster.Roster) (skilllog.Verdict, error)
}

// Suggest returns the judge's verdict, or the reason for not asking it.
func Suggest(ctx context.Context, judge Judge, prompt string, r *roster.Roster) skilllog.Verdict {
	started := time.Now()
	verdict := skilllog.Verdict{Reason: skipReason(prompt)}
	if verdict.Reason == "" && len(r.Skills) == 0 {
		verdict.Reason = "there are no skills"
	}
	if verdict.Reason == "" {
		var err error
		if verdict, err = judge.Judge(ctx, strings.TrimSpace(prompt), r); err != nil {
			verdict.Suggestion, verdict.Failed, verdict.Reason = "", true, "the classifier failed"
			if failure, explained := errors.AsType[*classify.Failure](err); explained {
				verdict.Reason += fmt.Sprintf(" (%s). %s", failure.Brief, failure.Advice)
			}
		}
	}
	verdict.RosterHash, verdict.RosterSize, verdict.ElapsedMS = r.Hash, len(r.Skills), millisecondsSince(started)
	return verdict
}

const reasonCommand = "a slash command"

func skipReason(prompt string) string {
	words := strings.Fields(prompt[:min(len(prompt), maxPromptChars*utf8.UTFMax)])
	switch {
	case utf8.RuneCountInString(prompt) > maxPromptChars:
		return "the prompt is over 4,000 characters"
	case len(words) == 0:
		return "the prompt is empty"
	case strings.HasPrefix(words[0], "/") && !strings.ContainsAny(words[0][1:], "/."): // not a path
		return reasonCommand
	}
	return ""
}

func millisecondsSince(start time.Time) float64 {
	return float64(time.Since(start).Microseconds()) / 1000
}

// Keyless is the Judge that ranks by shared words. The zero value is ready.
type Keyless struct {
	mu      sync.Mutex
	indexed *roster.Roster
	index   *lexical.Index
}

// Judge implements Judge, and never fails.
func (k *Keyless) Judge(_ context.Context, prompt string, r *roster.Roster) (skilllog.Verdict, error) {
	gate := lexical.Gate(prompt)
	verdict := skilllog.Verdict{Judge: "lexical", Version: lexical.Version, Gate: &gate, Reason: reasonGate}
	if gate < gateBar {
		return verdict, nil
	}
	for _, match := range k.indexOf(r).Rank(prompt) {
		verdict.Shortlist = append(verdict.Shortlist, skilllog.Candidate{Name: match.Name, Score: match.Score, Fit: match.Fit})
	}
	if len(verdict.Shortlist) == 0 {
		verdict.Reason = reasonNoneNear
		return verdict, nil
	}
	first := verdict.Shortlist[0]
	choose(&verdict, first.Name, first.Fit >= lexical.Bar)
	return verdict, nil
}

func (k *Keyless) indexOf(r *roster.Roster) *lexical.Index {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.indexed != r {
		k.indexed, k.index = r, lexical.NewIndex(r.Skills)
	}
	return k.index
}

func bestFit(v *skilllog.Verdict) (best skilllog.Candidate) {
	for _, candidate := range v.Shortlist {
		if candidate.Fit > best.Fit {
			best = candidate
		}
	}
	return best
}

// choose ends the narrow pass. An empty choice is none of the shortlist.
func choose(v *skilllog.Verdict, choice string, fits bool) {
	v.Choice, v.Reason = choice, reasonNoFit
	if best := bestFit(v).Name; best != choice {
		v.BestFit = best
	}
	if fits && choice != "" {
		v.Suggestion, v.Reason = choice, reasonFits
	}
}
