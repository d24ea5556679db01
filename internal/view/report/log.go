package report

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"effort/internal/router/record"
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
	for rec, err := range cs.Store.Records(ctx, filter) {
		if err != nil {
			return err
		}
		if rows%alignedRows == 0 {
			if err := table.Flush(); err != nil {
				return err
			}
			writeRow(table, "TIME", "CONVERSATION", "MODEL", "CLIENT'S", "WANTED", "SENT", "DELIVERY", "CACHE", "REQUEST")
		}
		writeRow(table, clock(rec.Time, cs.Now), cs.short.of(rec.Conversation), modelName(rec), cell(rec.ClientLevel.String()),
			cell(rec.Wanted.String()), cell(rec.Sent.String()), cell(rec.Delivery), cell(rec.Cache), describeRequest(rec))
		shown[rec.Conversation] = true
		rows++
	}
	named, err := cs.describeAll(ctx, cs.where(func(c store.Conversation) bool { return shown[c.ID] }))
	if err := cmp.Or(err, table.Flush()); err != nil {
		return err
	}
	switch {
	case rows > 0:
		fmt.Fprint(out, "\nConversations:\n", List(named))
	case cs.Empty():
		fmt.Fprintln(out, NothingYet)
	default:
		fmt.Fprintln(out, "No requests match. Try an earlier --since, or leave it out.")
	}
	return out.Flush()
}

func cell[T ~string](text T) string { return cmp.Or(string(text), "-") }

func modelName(rec record.Record) string {
	const modelWidth = 28
	return cell(shorten(rec.Model, modelWidth))
}

// describeRequest says in a few words what a request was, and what is notable about its level.
func describeRequest(rec record.Record) string {
	var what string
	switch {
	case rec.Loop == step.Side:
		what = "side request"
	case rec.Loop == step.Subagent:
		what = strings.TrimSpace("subagent " + rec.AgentType)
	case rec.Retry:
		what = "retry"
	case rec.Kind == step.Notification:
		what = "notification"
	case rec.Prompt != "":
		what = quote(rec.Prompt)
	case rec.Kind == step.Prompt:
		what = "prompt"
	default:
		what = "next step"
	}
	if rec.Note != "" {
		what += fmt.Sprintf(" (%s)", rec.Note)
	}
	if (step.Outcome{Status: rec.Status}).Rejected() {
		what += fmt.Sprintf(" [HTTP %d]", rec.Status)
	}
	return what
}
