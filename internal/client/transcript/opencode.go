package transcript

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // The driver.

	"effort/internal/client/toolcall"
	"effort/internal/router/level"
	"effort/internal/router/step"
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

	// opencode 2 copies the old sessions, with their times, so a request that both versions hold has one key.
	// The originals come first, because the copies leave out what a compaction used.
	for _, version := range opencodeVersions {
		var found int
		count := `SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN (SELECT value FROM json_each(?))`
		tables, _ := json.Marshal(version.tables)
		if err := db.QueryRowContext(ctx, count, string(tables)).Scan(&found); err != nil {
			return result, err
		}
		if found == len(version.tables) {
			result.recognised = true
			if err := version.readSessions(ctx, db, out, &result); err != nil {
				return result, err
			}
		}
	}
	return result, nil
}

// opencodeVersion is one layout of the database. An upgraded one holds both.
type opencodeVersion struct {
	// tables starts with that of the sessions.
	tables []string
	read   func(o *opencode, ctx context.Context, db *sql.DB, session string) error
}

var opencodeVersions = []opencodeVersion{
	{[]string{"session", "message", "part"}, (*opencode).read},
	{[]string{"session_v2", "session_message"}, (*opencode).read2},
}

func (v opencodeVersion) readSessions(ctx context.Context, db *sql.DB, out sink, result *fileResult) error {
	sessions, err := db.QueryContext(ctx, `SELECT id, coalesce(parent_id, ''), coalesce(directory, '') FROM `+v.tables[0]+` ORDER BY time_created, id`)
	if err != nil {
		return fmt.Errorf("list sessions: %w", err)
	}
	defer sessions.Close()
	for sessions.Next() {
		var id, parent string
		session := &opencode{thread: newThread(out, Opencode), result: result}
		if err := sessions.Scan(&id, &parent, &session.base.Dir); err != nil {
			return err
		}
		// opencode sets effort at the top level, whatever the model could take.
		session.base.Conversation, session.base.Wire.InBand = id, new(false)
		if parent != "" {
			session.base.Loop, session.base.Conversation, session.base.Agent = step.Subagent, parent, id
		}
		if err := v.read(session, ctx, db, id); err != nil {
			return fmt.Errorf("read a session: %w", err)
		}
	}
	return sessions.Err()
}

// opencode reads one session. Version 1 has a message for each prompt and each reply, and its parts.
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
	o.answered = message.is("role", "assistant") && o.beginReply(message, message.text("modelID"), message.text("variant"), message.flag("summary"))
}

// beginReply opens the request that a message answers, unless it has no usage.
func (o *opencode) beginReply(message object, model, variant string, compaction bool) (opened bool) {
	counts := split(message.get("tokens"))
	cache := split(counts.get("cache"))
	usage := step.Usage{Input: counts.count("input"), CacheWrite: cache.count("write"), CacheRead: cache.count("read"), Reasoning: counts.count("reasoning")}
	usage.Output = counts.count("output") + usage.Reasoning
	if usage == (step.Usage{}) {
		return false
	}
	o.base.Model, o.base.ClientLevel = cmp.Or(model, o.base.Model), level.FromWire(variant)
	if o.base.PlanMode = message.is("agent", "plan"); o.base.Loop == step.Subagent {
		o.base.AgentType = message.text("agent")
	}
	created := split(message.get("time")).time("created")
	o.touch(created)
	if compaction {
		o.beginSide(created)
		o.compact()
	} else {
		o.begin(created)
	}
	o.open.key, o.open.Outcome.Usage = keyOfReply(Opencode, created, usage), usage
	return true
}

func (o *opencode) readPart(part object) {
	switch {
	case part.is("type", "text") && !part.flag("synthetic") && !part.flag("ignored"):
		o.texts = bounded(o.texts, part.text("text"))
	case part.is("type", "tool"):
		state := split(part.get("state"))
		result := state.get("output")
		if state.is("status", "error") {
			result = state.get("error")
		}
		o.addTool(finish(o.out, opencodeCall(part.text("tool"), state), result), time.Time{})
		// A message is completed only when its tools are.
		if o.answered {
			o.repliedAt(split(state.get("time")).time("start"))
		}
	}
}

func opencodeCall(name string, state object) toolcall.Call {
	c := toolcall.New(name, state.get("input"))
	if exit := state.get("metadata").Get("exit"); exit.Int() != 0 {
		c.ExitCode, c.Status = string(exit.Raw), toolcall.Flagged
	} else if c.Status = toolcall.Passed; !state.is("status", "completed") {
		c.Status = toolcall.Flagged
	}
	return c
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
