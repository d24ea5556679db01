package router

import (
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"effort/internal/classify"
	"effort/internal/router/step"
	"effort/internal/support/redact"
)

const (
	maxTurnTexts   = 256
	keptPromptSize = 12_000
	keptCalls      = 6
	keptReplies    = 6
	keptEvidence   = 4
)

// turnText is the text of a loop's current turn. It holds tool output, so it stays in the process and is never stored.
// After a restart the classifier sees less, and nothing else changes.
type turnText struct {
	prompt  string
	history classify.Input
	replies []string
	calls   []step.Tool
	// evidence is this turn's, and earlier that of the task which the turns before it worked on.
	evidence, earlier []classify.Evidence
	notification      bool
}

type turnTexts struct {
	setup sync.Once
	byKey *lru.Cache[Key, turnText]
}

// add takes in a step, and returns its turn's text so far. The caller holds the loop's lock.
func (c *turnTexts) add(key Key, st step.Step) turnText {
	c.setup.Do(func() { c.byKey, _ = lru.New[Key, turnText](maxTurnTexts) }) // fails only for a size below 1
	seen, _ := c.byKey.Get(key)
	if st.StartsTurn() {
		earlier := seen.earlier
		if !seen.notification {
			earlier = lastOf(slices.Concat(earlier, seen.evidence), keptEvidence)
		}
		seen = turnText{prompt: keep(st.Text, keptPromptSize), earlier: earlier, notification: st.Kind == step.Notification, history: classify.Input{
			PreviousPrompt: keep(st.PreviousPrompt, keptPromptSize), PreviousAnswer: keep(st.PreviousAnswer, keptPromptSize),
		}}
	} else {
		seen = seen.with(st)
	}
	c.byKey.Add(key, seen)
	return seen
}

// change edits a loop's text, if there is any. The caller holds the loop's lock, and has called add before.
func (c *turnTexts) change(key Key, edit func(*turnText)) {
	if seen, found := c.byKey.Get(key); found {
		edit(&seen)
		c.byKey.Add(key, seen)
	}
}

func (t turnText) with(st step.Step) turnText {
	t.replies, t.calls, t.evidence = slices.Clone(t.replies), slices.Clone(t.calls), slices.Clone(t.evidence)
	if st.Reply != "" {
		t.replies = lastOf(append(t.replies, keep(st.Reply, step.MaxOutput)), keptReplies)
	}
	for _, tool := range st.Tools {
		tool.Input, tool.Output = keep(tool.Input, step.MaxOutput), keep(tool.Output, step.MaxOutput)
		t.calls = lastOf(append(t.calls, tool), keptCalls)
		if tool.IsEvidence() {
			t.evidence = lastOf(append(t.evidence, classify.Evidence{Path: tool.Source, Text: tool.Output}), keptEvidence)
		}
	}
	return t
}

// keep returns a copy of text within the limit, so that a request's body can be freed. Text that has to be
// cut is redacted first, since half of a secret no longer looks like one.
func keep(text string, limit int) string {
	if len(text) <= limit {
		return strings.Clone(text)
	}
	return strings.Clone(redact.Ends(text, limit))
}

func lastOf[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }
