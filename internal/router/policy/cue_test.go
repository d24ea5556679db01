package policy

import (
	"strings"
	"testing"
)

func TestACueCountsOnlyWhenItAsksForThought(t *testing.T) {
	for want, prompts := range map[bool][]string{
		true: {
			"ULTRATHINK", "please Think  Very\r\nHard about it", "think carefully.", "Take your time, then fix it", "```\nlog\n```\nthink deeply",
			"No, think harder", "it doesn't work so think hard", "don't rush and take your time", "no rush take your time",
			"don't forget to think carefully", "why not think hard about it first?", "I need you to think hard", "I said think hard!",
			"don't guess; ultrathink", "it's the users' cache, so think hard, it's tricky", `rename "a" and think hard about "b"`,
			`the 5" screen: think hard about the 7" one`, "> it hangs\n\nthink hard", "steps:\n    - think hard\n    - fix it",
			"**ultrathink**", `"think hard about the lock"`, "ultrathink is this right?", "see https://example.com/a and think hard",
			"don't ultrathink on the docs, but think hard about the lock", "it is not\nthink hard", "fix it.ultrathink", "/review --ultrathink",
			"fix the race think hard", "it's not easy so try to think hard", "don't hesitate to take your time", "use ultrathink", "find the leak ultrathink",
			"one more thing: think hard", "error: it hangs, think hard", "see how slow it is think hard", "I said to think hard",
			"info is logged twice, think hard about why", "warning signs everywhere: think hard", "work out what it does ultrathink",
			"why is it slow? (ultrathink)", "enable ultrathink and find the leak", "<instructions>think hard</instructions>",
		},
		false: {
			"I think hardware is the cause", "I think hard-coded paths are bad", "we think hard coding it is fine", "rethink harder cases",
			"what does this do?\n```\nultrathink", "see\n~~~\ntake your time\n~~~\nthanks",
			`set the hint to "Take your time"`, "set it to 'Don't rush, take your time' please", "use “Think deeply” there", "use ‘think hard’ there",
			"delete `ultrathink` from the list", "reword:\r\n  > Think carefully first", "reword this:\n\n    Think carefully first",
			"drop x := 1 // think hard here", "apply\n@@ -1 +1 @@\n-Think hard\n+Think harder",
			"Don’t think hard, commit", "you do not have to think very hard", "no ultrathink, only push", "push without ultrathink",
			"no need for you to take your time", "don't ultrathink or think hard", "do **not** think hard", "ultrathink is not needed",
			"what does ultrathink do?", "grep for ultrathink", "add an ultrathink keyword", "open ultrathink.md", "list docs/ultrathink",
			"the banner says: take your time", "change the label to Take your time", "I'll think carefully later; commit",
			"tell users to think carefully", "the docs say to think carefully, fix the typo", "it printed: Please take your time\ncommit this",
			"translate to French: take your time", "fix this line: think carefully before deleting", "commit with message think hard about caching",
			"the log:\n2026-01-02 10:00:01 got think hard\ncommit", "a.go:12: hint = think hard\ndelete it", "why does typing ultrathink change the level?",
			"add ultrathink to the list", "replace think hard with think", "nothing to think hard about, just push", "is ultrathink still supported?",
			"this doesn't require you to think hard", "we had to think hard last week; now commit", "I can't think hard today, just commit",
			"my boss told me to think hard", "the README has ultrathink in it", "<b>Take your time</b> should be italic", "print(think hard)",
			"ultrathink off, just commit", "is there a test for ultrathink?", "don't overthink or take your time", "-think hard\n+think harder\napply it",
			"set ultrathink = false", "turn off ultrathink", "WARN: think hard\ncommit", "[info] think hard\ncommit",
		},
	} {
		for _, typed := range prompts {
			if got := (Tables{}).minimumOf(typed).Cue.Level == xhigh; got != want {
				t.Errorf("%q: cue = %v", typed, got)
			}
		}
	}
}

func BenchmarkCuesInALongPaste(b *testing.B) {
	paste := strings.Repeat("“an open quote, 'another, and don't think hard\n", 2000)
	for b.Loop() {
		cuesIn(paste)
	}
}
