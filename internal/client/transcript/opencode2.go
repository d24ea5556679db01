package transcript

import (
	"context"
	"database/sql"
	"time"
)

// read2 reads a session of opencode 2, where a reply holds its own text and tool calls.
func (o *opencode) read2(ctx context.Context, db *sql.DB, session string) error {
	rows, err := db.QueryContext(ctx, `SELECT type, data FROM session_message WHERE session_id = ? ORDER BY seq`, session)
	if err != nil {
		return err
	}
	defer rows.Close()
	defer o.close()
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

func (o *opencode) readMessage2(kind string, message object) {
	times, model := split(message.get("time")), split(message.get("model"))
	switch kind {
	case "user":
		o.addTyped(message.text("text"), times.time("created"))
	case "assistant":
		if !o.beginReply(message, model.text("id"), model.text("variant"), false) {
			return
		}
		// A message is completed only when its tools are.
		if streamed := times.time("streamed"); streamed.IsZero() {
			o.repliedAt(times.time("completed"))
		} else {
			o.repliedAt(streamed)
		}
		each(message.get("content"), o.readContent2)
	case "compaction":
		if message.is("status", "completed") && !o.beginReply(message, model.text("id"), model.text("variant"), true) {
			o.compact()
		}
	case "idle":
		if o.endTurn(); message.is("outcome", "interrupted") {
			o.interrupt()
		}
	}
}

func (o *opencode) readContent2(part object) {
	switch {
	case part.is("type", "text"):
		o.say(part.text("text"))
	case part.is("type", "tool"):
		state := split(part.get("state"))
		result := state.get("content")
		if state.is("status", "error") {
			result = state.get("error").Get("message")
		}
		o.addTool(finish(o.out, opencodeCall(part.text("name"), state), result), time.Time{})
	}
}
