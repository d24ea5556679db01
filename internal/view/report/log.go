package report

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/store"
)

// alignedRows is how many rows of a table are held in memory to be aligned together.
const alignedRows = 1000

// WriteLogJSON streams the records that pass the filter as JSON Lines, oldest first.
func WriteLogJSON(ctx context.Context, w io.Writer, s *store.Store, filter store.Filter) error {
	out := bufio.NewWriter(w)
	for rec, err := range s.Records(ctx, filter) {
		if err == nil {
			err = WriteJSON(out, rec)
		}
		if err != nil {
			return cmp.Or(out.Flush(), err)
		}
	}
	return out.Flush()
}

// WriteLog writes the records that pass the filter as a table, oldest first, and then names their conversations.
func WriteLog(ctx context.Context, w io.Writer, cs *Conversations, filter store.Filter) error {
	out := bufio.NewWriter(w)
	table, shown, rows := newTable(out), map[string]bool{}, 0
	var above record.Record
	for rec, err := range cs.Store.Records(ctx, filter) {
		if err != nil {
			return err
		}
		if rows%alignedRows == 0 {
			if err := table.Flush(); err != nil {
				return err
			}
			writeRow(table, "TIME", "CONVERSATION", "MODEL", "USUAL", "SENT", "CACHE", "REQUEST", "WHY")
		}
		why := brief(rec)
		if !rec.StartsTurn() && rec.Conversation == above.Conversation && rec.Sent == above.Sent && why == brief(above) {
			why = "as above"
		}
		writeRow(table, clock(rec.Time, cs.Now), cs.short.of(rec.Conversation), modelName(rec), cell(rec.Usual.String()),
			cell(rec.Sent.String()), cell(cacheWords[rec.Cache]), describeRequest(rec), why)
		shown[rec.Conversation], above = true, rec
		rows++
	}
	named, err := cs.describeAll(ctx, cs.where(func(c store.Conversation) bool { return shown[c.ID] }))
	if err := cmp.Or(err, table.Flush()); err != nil {
		return err
	}
	switch {
	case rows > 0:
		fmt.Fprint(out, "\nConversations:\n", List(named), "\n`effort why -c ID` explains a conversation's last turn.\n")
	case cs.Empty():
		fmt.Fprintln(out, NothingYet)
	default:
		fmt.Fprintln(out, "No requests match. Try an earlier --since, or leave it out.")
	}
	return out.Flush()
}

var cacheWords = map[shift.CacheResult]string{shift.CacheHit: "kept", shift.CacheMiss: "lost", shift.CacheCold: "new"}

func cell[T ~string](text T) string { return cmp.Or(string(text), "-") }

func modelName(rec record.Record) string {
	const modelWidth = 28
	return cell(shorten(rec.Model, modelWidth))
}

// describeRequest says in a few words what a request was.
func describeRequest(rec record.Record) string {
	switch {
	case rec.Loop == step.Side:
		return "side request"
	case rec.Loop == step.Subagent:
		return strings.TrimSpace("subagent " + rec.AgentType)
	case rec.Retry:
		return "retry"
	case rec.Kind == step.Notification:
		return "notification"
	case rec.Prompt != "":
		return quote(rec.Prompt)
	case rec.Kind == step.Prompt:
		return "prompt"
	default:
		return "next step"
	}
}
