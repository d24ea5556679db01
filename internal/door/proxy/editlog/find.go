package editlog

import (
	"context"
	"slices"

	"effort/internal/router/step"
	"effort/internal/wire"
)

// Find walks back from a history's last reply to the newest one that is known. The history continues the
// response behind link, if any, and st says whose it is. With an error, the cursor has the edits that this
// process knows of, and there may be later ones.
func (l *Log) Find(ctx context.Context, link Link, history wire.History, st step.Step) (*Cursor, error) {
	cursor := &Cursor{log: l, history: history, earlier: position{link.Anchor, link.edits}}
	if st.Conversation != "" {
		cursor.owner = wire.Sum([]byte(st.Conversation)).Then(wire.Sum([]byte(st.Agent)))
	}
	s := search{log: l, conversation: st.Conversation, owner: cursor.owner}
	var last []wire.Hash
	for reply, before := range slices.Backward(history.Replies) {
		keys := keysOf(before, history.Marks(reply))
		if last == nil {
			last = keys
		}
		if found, ok := s.reply(ctx, before, keys); ok {
			cursor.earlier = found
			break
		}
		if s.err != nil {
			cursor.unread = append(cursor.unread, before.String())
		}
	}
	if len(cursor.unread) > 0 {
		return cursor, s.err
	}
	// A reply that went by unseen changed nothing, and need not be looked for again.
	if l.remember(last, cursor.earlier); st.Conversation != "" && len(history.Replies) > 0 {
		l.anchors.ContainsOrAdd(history.Replies[len(history.Replies)-1].Then(cursor.owner), cursor.earlier)
	}
	return cursor, nil
}

// MayLackEdits reports whether an error from Find may have hidden an edit of the history or the system prompt.
func (c *Cursor) MayLackEdits() bool {
	return len(c.unread) > 0 && c.log.store.MayHaveEdited(c.unread)
}

// search looks replies up for one request. After the store's first error it asks only this process's memory.
type search struct {
	log          *Log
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
	if ok && (known || !slices.ContainsFunc(own.edits.all(), madeHere)) {
		return own, true
	}
	return marked, known
}

// last returns what the last known key leads to. Later marks say more, and after a broken stream they are
// from the later request.
func (s *search) last(ctx context.Context, keys []wire.Hash) (position, bool) {
	for _, key := range slices.Backward(keys) {
		found, ok := s.log.anchors.Get(key)
		if !ok && s.err == nil {
			found, ok, s.err = s.log.stored(ctx, key)
		}
		if ok {
			return found, true
		}
	}
	return position{}, false
}
