package report

import (
	"context"
	"fmt"
	"io"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"effort/internal/router/level"
	"effort/internal/router/record"
	"effort/internal/router/step"
	"effort/internal/store"
)

// watchMemory bounds the requests and the conversations that a watch remembers.
const watchMemory = 10_000

// WatchOptions say what a watch shows.
type WatchOptions struct {
	// Conversation is a whole id. Empty shows them all.
	Conversation string
	// All shows every request, rather than turn starts and changes.
	All  bool
	JSON bool
}

// Watch shows decisions as any process commits them.
type Watch struct {
	options WatchOptions
	cs      *Conversations
	cursor  store.Cursor

	// A record is committed when it is decided and again when it ends. requests has the level shown for each.
	requests *lru.Cache[string, level.Level]
	// loops has the levels of each conversation's last main request, and named those that have been introduced.
	loops *lru.Cache[string, levels]
	named *lru.Cache[string, bool]
}

type levels struct{ wanted, sent level.Level }

func levelsOf(rec record.Record) levels { return levels{rec.Wanted, rec.Sent} }

// NewWatch starts behind everything that is committed now.
func NewWatch(ctx context.Context, cs *Conversations, options WatchOptions) (*Watch, error) {
	cursor, err := cs.Store.End(ctx)
	w := &Watch{options: options, cs: cs, cursor: cursor}
	// lru.New fails only for a size below one.
	w.requests, _ = lru.New[string, level.Level](watchMemory)
	w.loops, _ = lru.New[string, levels](watchMemory)
	w.named, _ = lru.New[string, bool](watchMemory)
	return w, err
}

// Poll writes what has been committed since the last call. After an error, the next call misses nothing.
func (w *Watch) Poll(ctx context.Context, out io.Writer, now time.Time) error {
	for {
		page, end, err := w.cs.Store.Next(ctx, w.cursor)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, rec := range page {
			if err := w.see(out, rec, now); err != nil {
				return err
			}
		}
		w.cursor = end
	}
}

func (w *Watch) see(out io.Writer, rec record.Record, now time.Time) error {
	if w.options.Conversation != "" && rec.Conversation != w.options.Conversation {
		return nil
	}
	decided, again := w.requests.Get(rec.ID)
	refused := !w.options.JSON && (step.Outcome{Status: rec.Status}).Rejected()
	if again && decided == rec.Sent && !refused {
		return nil
	}
	w.requests.Add(rec.ID, rec.Sent)
	notable := w.options.All || rec.StartsTurn() || rec.Changed || refused
	if rec.Loop == step.Main {
		before, known := w.loops.Get(rec.Conversation)
		notable = notable || known && before != levelsOf(rec)
		w.loops.Add(rec.Conversation, levelsOf(rec))
	}
	switch {
	case !notable:
		return nil
	case w.options.JSON:
		return WriteJSON(out, rec)
	}

	short := w.cs.short.of(rec.Conversation)
	if named, _ := w.named.ContainsOrAdd(rec.Conversation, true); !named {
		c := Conversation{Short: short, Conversation: store.Conversation{Client: rec.Client, Dir: rec.Dir}}
		fmt.Fprintf(out, "Conversation %s · %s\n", c, Clean(modelName(rec)))
	}
	what := describeRequest(rec)
	if again && decided != rec.Sent {
		what += fmt.Sprintf(" (not %s after all)", levelName(decided))
	}
	line := fmt.Sprintf("%s  %s  sent %-7s %s · %s", clock(rec.Time, now), short, cell(rec.Sent.String()), what, brief(rec))
	_, err := fmt.Fprintln(out, Clean(line))
	return err
}
