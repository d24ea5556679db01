package editlog

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"effort/internal/router/step"
)

// tipLasts is how long a conversation's branches are told apart after its last reply.
const tipLasts = 30 * 24 * time.Hour

// tip is the last answered request of a conversation that only its history identifies.
type tip struct {
	Step string `json:"step"`
	// Replies counts the replies in the history, that request's own included.
	Replies int `json:"replies"`

	saved bool
}

func (l *Log) tipNote(conversation string) string { return l.noteName("tip/" + conversation) }

// Name completes a step's Conversation and Parent from its history. A history that belongs to another
// conversation, or that branches off before its conversation's latest reply, starts a fork.
func (c *Cursor) Name(ctx context.Context, st *step.Step) {
	known := c.earlier.Conversation
	switch {
	case st.Conversation != "":
		if known != st.Conversation && st.Loop == step.Main {
			st.Parent = cmp.Or(st.Parent, known)
		}
	case st.Loop == step.Side:
		st.Conversation = cmp.Or(known, newName())
	default:
		c.tip = &tip{Step: st.ID, Replies: c.history.Unshown + len(c.history.Replies) + 1}
		if st.Conversation = known; known == "" || c.branches(ctx) {
			st.Conversation, st.Wire.NewName = c.log.nameFor(st.ID)
			st.Parent = known
		}
	}
	c.conversation = st.Conversation
}

func (c *Cursor) branches(ctx context.Context) bool {
	var last tip
	// With no tip to read, the request counts as the conversation's next.
	_, _ = c.log.store.Note(ctx, c.log.tipNote(c.earlier.Conversation), time.Now(), &last)
	return last.Step != c.tip.Step && last.Replies >= c.tip.Replies
}

// nameFor gives a request and its retries one new name. Once it has a reply, the same opening is another
// conversation.
func (l *Log) nameFor(stepID string) (name string, isNew bool) {
	name = newName()
	earlier, found, _ := l.unanswered.PeekOrAdd(stepID, name)
	return cmp.Or(earlier, name), !found
}

func newName() string { return strings.ToLower(rand.Text()) }

func (c *Cursor) moveTip(ctx context.Context) {
	if c.tip == nil || c.tip.saved {
		return
	}
	c.tip.saved = true
	c.log.unanswered.Remove(c.tip.Step)
	c.log.store.SaveNote(ctx, c.log.tipNote(c.conversation), c.tip, time.Now().Add(tipLasts))
}
