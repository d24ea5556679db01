package opencode

import (
	"context"
	"database/sql"
	"time"

	"effort/internal/client/transcript"
)

// read2 reads a session of opencode 2, where a reply holds its own text and tool calls.
func (o *reader) read2(ctx context.Context, db *sql.DB, session string) error {
	rows, err := db.QueryContext(ctx, `SELECT type, data FROM session_message WHERE session_id = ? ORDER BY seq`, session)
	if err != nil {
		return err
	}
	defer rows.Close()
	defer o.Close()
	for rows.Next() {
		var kind string
		var data []byte
		if err := rows.Scan(&kind, &data); err != nil {
			return err
		}
		o.readMessage2(kind, o.parse(data))
	}
	return rows.Err()
}

func (o *reader) readMessage2(kind string, message transcript.Object) {
	times, model := transcript.Split(message.Get("time")), transcript.Split(message.Get("model"))
	switch kind {
	case "user":
		o.AddTyped(message.Text("text"), times.Time("created"))
	case "assistant":
		if !o.beginReply(message, model.Text("id"), model.Text("variant"), false) {
			return
		}
		// A message is completed only when its tools are.
		if streamed := times.Time("streamed"); streamed.IsZero() {
			o.RepliedAt(times.Time("completed"))
		} else {
			o.RepliedAt(streamed)
		}
		transcript.Each(message.Get("content"), o.readContent2)
	case "compaction":
		if message.Is("status", "completed") && !o.beginReply(message, model.Text("id"), model.Text("variant"), true) {
			o.Compact()
		}
	case "idle":
		if o.EndTurn(); message.Is("outcome", "interrupted") {
			o.Interrupt()
		}
	}
}

func (o *reader) readContent2(part transcript.Object) {
	switch {
	case part.Is("type", "text"):
		o.Say(part.Text("text"))
	case part.Is("type", "tool"):
		state := transcript.Split(part.Get("state"))
		result := state.Get("content")
		if state.Is("status", "error") {
			result = state.Get("error").Get("message")
		}
		o.AddTool(o.Out.Tool(loggedCall(part.Text("name"), state), result), time.Time{})
	}
}
