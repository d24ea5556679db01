package editlog

import (
	"context"
	"fmt"
	"slices"

	"effort/internal/router/step"
	"effort/internal/wire"
)

// Find walks back from a history's last reply to the newest one that is known. The history continues the
// response behind link, if any, and st says whose it is. With an error, the place has the edits that this
// process knows of, and there may be later ones.
func (t *Trail) Find(ctx context.Context, link Link, history wire.History, st step.Step) (*Place, error) {
	place := &Place{trail: t, history: history, earlier: position{link.Anchor, link.edits}}
	if st.Conversation != "" {
		place.owner = wire.Sum([]byte(st.Conversation)).Then(wire.Sum([]byte(st.Agent)))
	}
	s := search{trail: t, conversation: st.Conversation, owner: place.owner}
	var last []wire.Hash
	for reply, before := range slices.Backward(history.Replies) {
		keys := keysOf(before, history.Marks(reply))
		if last == nil {
			last = keys
		}
		if found, ok := s.reply(ctx, before, keys); ok {
			place.earlier = found
			break
		}
		if s.err != nil {
			place.unread = append(place.unread, before)
		}
	}
	if len(place.unread) > 0 {
		return place, s.err
	}
	// A reply that went by unseen changed nothing, and need not be looked for again.
	if t.remember(last, place.earlier); st.Conversation != "" && len(history.Replies) > 0 {
		t.anchors.ContainsOrAdd(history.Replies[len(history.Replies)-1].Then(place.owner), place.earlier)
	}
	return place, nil
}

// MayLackEdits reports whether an error from Find may have hidden an edit of the history or the system prompt.
func (p *Place) MayLackEdits() bool {
	return len(p.unread) > 0 && p.trail.store.MayHaveEdited(p.unread)
}

// search looks replies up for one request. After the store's first error it asks only this process's memory.
type search struct {
	trail        *Trail
	conversation string
	owner        wire.Hash
	err          error
}

// reply goes by a reply's marks, and by the client's name for the conversation where those fall short.
func (s *search) reply(ctx context.Context, before wire.Hash, keys []wire.Hash) (position, bool) {
	marked, known := s.last(ctx, keys)
	if s.conversation == "" || known && marked.Conversation == s.conversation {
		return marked, known
	}
	own, ok := s.last(ctx, []wire.Hash{before.Then(s.owner)})
	madeHere := func(edit wire.Edit) bool { return edit.Kind == wire.InHistory && edit.At == before }
	// Either two conversations got the same reply, or the client has rewritten this one. A held top level has
	// to outlast a rewrite, but an item of the history belongs only in front of the reply that it produced.
	if ok && (known || !slices.ContainsFunc(own.edits, madeHere)) {
		return own, true
	}
	return marked, known
}

// last returns what the last known key leads to. Later marks say more, and after a broken stream they are
// from the later request.
func (s *search) last(ctx context.Context, keys []wire.Hash) (position, bool) {
	for _, key := range slices.Backward(keys) {
		found, ok := s.trail.anchors.Get(key)
		if !ok && s.err == nil {
			found, ok, s.err = s.trail.stored(ctx, key)
		}
		if ok {
			return found, true
		}
	}
	return position{}, false
}

func (t *Trail) stored(ctx context.Context, key wire.Hash) (position, bool, error) {
	anchor, ok, err := t.store.Anchor(ctx, key)
	if err != nil {
		return position{}, false, fmt.Errorf("read an anchor: %w", err)
	}
	if !ok {
		return position{}, false, nil
	}
	nodes, err := t.store.Nodes(ctx, anchor.Newest)
	if err != nil {
		return position{}, false, fmt.Errorf("read edits: %w", err)
	}
	return position{anchor, withEdits(nil, nodes)}, true, nil
}
