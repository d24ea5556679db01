// Package explain phrases a decision for someone who knows four words: level, mode, goal and route.
// Every screen that says why a request got its level takes its words from here. They can quote the user's
// text, so whoever shows them cleans or escapes them.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/step"
)

// Explanation is a decision in the order in which a reader needs it.
type Explanation struct {
	// Answer says at which level the request went out, and Failure, if it failed, how.
	Answer, Failure string
	// Reason says who chose the level and why, and then why another one went out, if it did.
	Reason string
	// Advice says what to do, with commands in backticks. It is empty when there is nothing to do.
	Advice string

	// Level is the end of Answer, such as "at low, below your usual medium", for a caller with its own subject.
	Level string
	// Brief is Failure and Reason in a few words, to stand beside the level.
	Brief string
	// Note is what a client shows beside the level while it works. A routine decision has none.
	Note string
	// Routine says that the router's pick, or the client's own level, simply went out.
	Routine bool
}

// Decision explains a request from its record.
func Decision(rec record.Record, commands Commands) Explanation {
	cause, rest := clauses(rec.Reason)
	if rec.Loop == step.Side {
		cause = "the client made it for itself, as for a title or a summary"
	}
	gap, failed := gapIn(rec, rest), failureOf(rec.Status)
	e := Explanation{
		Failure: failed.sentence,
		Reason:  Join(chooser(rec, cause), gap.sentence),
		Advice:  cmp.Or(failed.advice, advice(rec, commands)),
		Level:   at(rec),
		Brief:   joinWith("; ", failed.brief, cmp.Or(gap.brief, briefCause(rec, cause))),
		Note:    cmp.Or(gap.brief, note(rec, cause)),
	}
	e.Answer = fmt.Sprintf("%s went out %s.", subject(rec), e.Level)
	e.Routine = failed.brief == "" && gap.brief == "" && rec.Note == ""
	return e
}

// String gives the whole explanation as one paragraph.
func (e Explanation) String() string { return Join(e.Answer, e.Failure, e.Reason, e.Advice) }

func subject(rec record.Record) string {
	switch {
	case rec.StartsTurn():
		return "This turn"
	case rec.Loop == step.Subagent:
		return "This subagent's request"
	default:
		return "This request"
	}
}

func at(rec record.Record) string {
	switch {
	case rec.Sent == level.Unset:
		return "with no level"
	case rec.Usual == level.Unset || rec.Loop == step.Side:
		return fmt.Sprintf("at %s", rec.Sent)
	case rec.Sent > rec.Usual:
		return fmt.Sprintf("at %s, above your usual %s", rec.Sent, rec.Usual)
	case rec.Sent < rec.Usual:
		return fmt.Sprintf("at %s, below your usual %s", rec.Sent, rec.Usual)
	default:
		return fmt.Sprintf("at %s, your usual level", rec.Sent)
	}
}

// chooser says who wanted which level, and why.
func chooser(rec record.Record, cause string) string {
	switch rec.Source {
	case policy.SourceAuto, policy.SourceLadder:
		return fmt.Sprintf("The router picked %s: %s.", Level(rec.Wanted), cause)
	case policy.SourceSticky, policy.SourceRoute:
		return fmt.Sprintf("A route asks for %s: %s.", Level(rec.Wanted), cause)
	case policy.SourceMinimum, policy.SourceCorrection, policy.SourceHand:
		return fmt.Sprintf("You asked for %s: %s.", Level(rec.Wanted), cause)
	default:
		return fmt.Sprintf("The router made no pick: %s.", cause)
	}
}

func briefCause(rec record.Record, cause string) string {
	if rec.Source == policy.SourceClient && rec.Loop != step.Side {
		return "not routed: " + cause
	}
	return cause
}

// note prefers the cause to the record's notes that are only a label.
func note(rec record.Record, cause string) string {
	if rec.Note.IsRouters() || rec.Note == policy.NoteQuota {
		return briefCause(rec, cause)
	}
	return string(rec.Note)
}

// Level names a level, or the lack of one.
func Level(l level.Level) string { return cmp.Or(l.String(), "no level") }

// Join puts the sentences that are not empty in a row.
func Join(sentences ...string) string { return joinWith(" ", sentences...) }

func joinWith(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Sentence gives a clause a capital and a full stop.
func Sentence(clause string) string {
	if clause == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(clause)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(clause[size:], ".") + "."
}
