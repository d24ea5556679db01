package transcript

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // The driver.

	"effort/internal/level"
	"effort/internal/step"
	"effort/internal/wire"
)

// readOpencode reads opencode's database, which it opens read-only, one session at a time.
func readOpencode(ctx context.Context, out sink) (result fileResult, err error) {
	path, err := filepath.Abs(out.path)
	if err != nil {
		return result, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(2000)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return result, err
	}
	defer db.Close()

	var tables int
	const countTables = `SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN ('session', 'message', 'part')`
	if err := db.QueryRowContext(ctx, countTables).Scan(&tables); err != nil || tables < 3 {
		return result, err
	}
	result.recognised = true
	sessions, err := db.QueryContext(ctx, `SELECT id, coalesce(parent_id, ''), coalesce(directory, '') FROM session ORDER BY time_created, id`)
	if err != nil {
		return result, fmt.Errorf("list sessions: %w", err)
	}
	defer sessions.Close()
	for sessions.Next() {
		var id, parent string
		session := &opencode{thread: newThread(out, Opencode), result: &result}
		if err := sessions.Scan(&id, &parent, &session.base.Dir); err != nil {
			return result, err
		}
		// opencode sets effort at the top level, whatever the model could take.
		session.base.Conversation, session.base.Wire.InBand = id, new(false)
		if parent != "" {
			session.base.Loop, session.base.Conversation, session.base.Agent = step.Subagent, parent, id
		}
		if err := session.read(ctx, db, id); err != nil {
			return result, fmt.Errorf("read a session: %w", err)
		}
	}
	return result, sessions.Err()
}

// opencode reads one session: a message for each prompt and each reply, and its parts.
type opencode struct {
	*thread
	result  *fileResult
	message object
	// texts are the parts of a prompt, and answered says that the message opened a request.
	texts    []string
	answered bool
}

func (o *opencode) read(ctx context.Context, db *sql.DB, session string) error {
	rows, err := db.QueryContext(ctx, `
		SELECT m.id, m.data, coalesce(p.data, '{}') FROM message m LEFT JOIN part p ON p.message_id = m.id
		WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id`, session)
	if err != nil {
		return err
	}
	defer rows.Close()
	defer o.close()
	for current := ""; rows.Next(); {
		var id string
		var message, part []byte
		if err := rows.Scan(&id, &message, &part); err != nil {
			return err
		}
		if id != current {
			current = id
			o.endMessage()
			o.startMessage(o.parse(message))
		}
		o.readPart(o.parse(part))
	}
	o.endMessage()
	return rows.Err()
}

func (o *opencode) parse(data []byte) object {
	value := wire.Parse(data)
	if !value.IsObject() {
		o.result.skip(o.out.path, CauseMalformed, 0)
	}
	return split(value)
}

func (o *opencode) startMessage(message object) {
	o.message, o.texts = message, nil
	counts := split(message.get("tokens"))
	cache := split(counts.get("cache"))
	usage := step.Usage{Input: counts.count("input"), CacheWrite: cache.count("write"), CacheRead: cache.count("read"), Reasoning: counts.count("reasoning")}
	usage.Output = counts.count("output") + usage.Reasoning
	if o.answered = message.is("role", "assistant") && usage != (step.Usage{}); !o.answered {
		return
	}
	o.base.Model, o.base.ClientLevel = message.text("modelID"), level.FromWire(message.text("variant"))
	if o.base.PlanMode = message.is("agent", "plan"); o.base.Loop == step.Subagent {
		o.base.AgentType = message.text("agent")
	}
	created := split(message.get("time")).time("created")
	o.touch(created)
	if message.flag("summary") {
		o.beginSide(created)
		o.compact()
	} else {
		o.begin(created)
	}
	o.open.key, o.open.Outcome.Usage = keyOfReply(Opencode, created, usage), usage
}

func (o *opencode) readPart(part object) {
	switch {
	case part.is("type", "text") && !part.flag("synthetic") && !part.flag("ignored"):
		o.texts = bounded(o.texts, part.text("text"))
	case part.is("type", "tool"):
		state := split(part.get("state"))
		result, exit := state.get("output"), state.get("metadata").Get("exit")
		if state.is("status", "error") {
			result = state.get("error")
		}
		tool := newCall(part.text("tool"), state.get("input")).finish(o.out, result, !state.is("status", "completed") || exit.Int() != 0)
		o.addTool(tool, time.Time{})
		// A message is completed only when its tools are.
		if o.answered {
			o.repliedAt(split(state.get("time")).time("start"))
		}
	}
}

func (o *opencode) endMessage() {
	times, text := split(o.message.get("time")), strings.Join(o.texts, "\n")
	switch {
	case o.message.is("role", "user") && len(o.texts) > 0:
		o.addTyped(text, times.time("created"))
	case o.answered:
		if o.open.Step.Loop != step.Side {
			o.say(text)
		}
		if o.open.Duration == 0 {
			o.repliedAt(times.time("completed"))
		}
	}
	if o.message.get("error").Get("name").Text() == "MessageAbortedError" {
		o.interrupt()
	}
}
