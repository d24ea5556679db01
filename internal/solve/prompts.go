package solve

import (
	"slices"
	"strings"

	"effort/internal/solve/check"
	"effort/internal/support/redact"
)

// The most characters that one seat is shown of another's work.
const (
	maxAnswer = 12_000
	maxDiff   = 40_000
)

const architectOrders = `You are the architect of the task below. Read the code, change nothing, and write the terms of the change for
the engineer who will make it: what must change, what must not, and how to tell that it is right. End with these lines:
ROUTINE: yes or no
RISK: low or high
NOTE: a file's path from this folder, then what you saw in it that supports your answer (one line for each file)`

const judgeOrders = `You are the judge of a change that was made for the task below. Its check passes. Read the code, change nothing, and
decide whether the change really does the task, without weakening a test. Give your reasons, and end with one line:
VERDICT: approve or reject`

const testOrders = `Write a test for the task below, and do not do the task itself. The test must fail now, and pass once the task is
done properly. Put it where this project keeps its tests. Another engineer will then do the task, and may not edit your test.`

const nameTheCheck = `End with one line that holds the shell command which runs your test from this folder:
CHECK: the command`

// brief is what every seat is told. No prompt starts with the task, which a client could take for a command.
func (s *solver) brief() string {
	text := "Task:\n" + s.Task + "\n\nThe work is done when this check passes:\n" + s.check.Quoted()
	if protected := slices.Concat(s.Protect, s.newTests); len(protected) > 0 {
		text += "\n\nThese files are protected, and an edit to one counts as a failure:\n" + quoteLines(protected)
	}
	if s.terms != "" {
		text += "\n\nThe architect's terms for the change:\n" + quoteAnswer(s.terms)
	}
	return text
}

func (s *solver) testPrompt() string {
	text := testOrders + "\n\nTask:\n" + s.Task + "\n\n"
	if s.check.Command == "" {
		return text + nameTheCheck
	}
	return text + "This check must run your test:\n" + s.check.Quoted()
}

// workPrompt leaves out what a resumed conversation has already been told.
func (s *solver) workPrompt(resumed bool) string {
	switch {
	case s.feedback == "":
		return s.brief()
	case resumed:
		return "The work is not done yet. " + s.feedback
	case s.Fresh:
		return s.brief() + "\n\nAn earlier attempt failed, and its changes were discarded. " + s.feedback
	}
	return s.brief() + "\n\nAn earlier attempt failed, and its changes are still in place. " + s.feedback
}

func (s *solver) judgePrompt(diff string) string {
	parts := []string{judgeOrders, s.brief()}
	if diff != "" {
		parts = append(parts, "The change:\n"+check.Quote(redact.Ends(diff, maxDiff)))
	}
	return strings.Join(parts, "\n\n")
}

func rejection(review string) string {
	return "The check passed, but a judge rejected the change:\n" + quoteAnswer(review) + "\nDeal with these objections."
}

func quoteLines(lines []string) string { return quoteAnswer(strings.Join(lines, "\n")) }

func quoteAnswer(answer string) string { return check.Quote(redact.Ends(answer, maxAnswer)) }
