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
	maxDesks       = 256
	deskPromptSize = 12_000
	deskCalls      = 6
	deskReplies    = 6
	deskEvidence   = 4
)

// desk is the text of a loop's current turn. It holds tool output, so it stays in the process and is never stored.
// After a restart the classifier sees less, and nothing else changes.
type desk struct {
	prompt  string
	history classify.Input
	replies []string
	calls   []step.Tool
	// evidence is this turn's, and earlier that of the task which the turns before it worked on.
	evidence, earlier []classify.Evidence
	notification      bool
}

type desks struct {
	setup sync.Once
	byKey *lru.Cache[Key, desk]
}

// add puts the step on its loop's desk and returns the desk. The caller holds the loop's lock.
func (d *desks) add(key Key, st step.Step) desk {
	d.setup.Do(func() { d.byKey, _ = lru.New[Key, desk](maxDesks) }) // fails only for a size below 1
	seen, _ := d.byKey.Get(key)
	if st.StartsTurn() {
		earlier := seen.earlier
		if !seen.notification {
			earlier = lastOf(slices.Concat(earlier, seen.evidence), deskEvidence)
		}
		seen = desk{prompt: keep(st.Text, deskPromptSize), earlier: earlier, notification: st.Kind == step.Notification, history: classify.Input{
			PreviousPrompt: keep(st.PreviousPrompt, deskPromptSize), PreviousAnswer: keep(st.PreviousAnswer, deskPromptSize),
		}}
	} else {
		seen = seen.with(st)
	}
	d.byKey.Add(key, seen)
	return seen
}

// change edits a loop's desk, if it has one. The caller holds the loop's lock, and has called add before.
func (d *desks) change(key Key, edit func(*desk)) {
	if seen, found := d.byKey.Get(key); found {
		edit(&seen)
		d.byKey.Add(key, seen)
	}
}

func (d desk) with(st step.Step) desk {
	d.replies, d.calls, d.evidence = slices.Clone(d.replies), slices.Clone(d.calls), slices.Clone(d.evidence)
	if st.Reply != "" {
		d.replies = lastOf(append(d.replies, keep(st.Reply, step.MaxOutput)), deskReplies)
	}
	for _, tool := range st.Tools {
		tool.Input, tool.Output = keep(tool.Input, step.MaxOutput), keep(tool.Output, step.MaxOutput)
		d.calls = lastOf(append(d.calls, tool), deskCalls)
		if tool.IsEvidence() {
			d.evidence = lastOf(append(d.evidence, classify.Evidence{Path: tool.Source, Text: tool.Output}), deskEvidence)
		}
	}
	return d
}

// keep returns a copy of text within the limit, so that a desk never pins a request's body. Text that has to be
// cut is redacted first, since half of a secret no longer looks like one.
func keep(text string, limit int) string {
	if len(text) <= limit {
		return strings.Clone(text)
	}
	return strings.Clone(redact.Ends(text, limit))
}

func lastOf[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }
