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

func tipNote(conversation string) string { return "tip/" + conversation }

// Name completes a step's Conversation and Parent from its history. A history that belongs to another
// conversation, or that branches off before its conversation's latest reply, starts a fork.
func (p *Place) Name(ctx context.Context, st *step.Step) {
	known := p.earlier.Conversation
	switch {
	case st.Conversation != "":
		if known != st.Conversation && st.Loop == step.Main {
			st.Parent = cmp.Or(st.Parent, known)
		}
	case st.Loop == step.Side:
		st.Conversation = cmp.Or(known, newName())
	default:
		p.tip = &tip{Step: st.ID, Replies: p.history.Unshown + len(p.history.Replies) + 1}
		if st.Conversation = known; known == "" || p.branches(ctx) {
			st.Conversation, st.Wire.NewName = p.trail.nameFor(st.ID)
			st.Parent = known
		}
	}
	p.conversation = st.Conversation
}

func (p *Place) branches(ctx context.Context) bool {
	var last tip
	// With no tip to read, the request counts as the conversation's next.
	_, _ = p.trail.store.Note(ctx, tipNote(p.earlier.Conversation), time.Now(), &last)
	return last.Step != p.tip.Step && last.Replies >= p.tip.Replies
}

// nameFor gives a request and its retries one new name. Once it has a reply, the same opening is another
// conversation.
func (t *Trail) nameFor(stepID string) (name string, isNew bool) {
	name = newName()
	earlier, found, _ := t.unanswered.PeekOrAdd(stepID, name)
	return cmp.Or(earlier, name), !found
}

func newName() string { return strings.ToLower(rand.Text()) }

func (p *Place) moveTip(ctx context.Context) {
	if p.tip == nil || p.tip.saved {
		return
	}
	p.tip.saved = true
	p.trail.unanswered.Remove(p.tip.Step)
	p.trail.store.SaveNote(ctx, tipNote(p.conversation), p.tip, time.Now().Add(tipLasts))
}
