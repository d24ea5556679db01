package opencode

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"effort/internal/client/toolcall"
	"effort/internal/client/transcript"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/wire"
)

var transcripts = transcript.Format{Locations: databases, ReadDatabase: readDatabase}

func databases(env transcript.Env) []string {
	data := filepath.Join(env.Path("XDG_DATA_HOME", env.Home, ".local", "share"), "opencode")
	named := env.Path("OPENCODE_DB", "opencode.db")
	if filepath.IsAbs(named) {
		return []string{named}
	}
	paths := []string{filepath.Join(data, named)}
	if env.Getenv("OPENCODE_DB") == "" {
		// A build from outside the release channels names its database for its own.
		others, _ := fs.Glob(os.DirFS(data), "opencode-*.db")
		for _, name := range others {
			paths = append(paths, filepath.Join(data, name))
		}
	}
	return paths
}

func readDatabase(ctx context.Context, db *sql.DB, out transcript.Sink) (recognised bool, err error) {
	// opencode 2 copies the old sessions, with their times, so a request that both versions hold has one key.
	// The originals come first, because the copies leave out what a compaction used.
	for _, version := range dbLayouts {
		var found int
		count := `SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN (SELECT value FROM json_each(?))`
		tables, _ := json.Marshal(version.tables)
		if err := db.QueryRowContext(ctx, count, string(tables)).Scan(&found); err != nil {
			return recognised, err
		}
		if found == len(version.tables) {
			recognised = true
			if err := version.readSessions(ctx, db, out); err != nil {
				return recognised, err
			}
		}
	}
	return recognised, nil
}

// dbLayout is one layout of the database. An upgraded one holds both.
type dbLayout struct {
	// tables starts with that of the sessions.
	tables []string
	read   func(o *reader, ctx context.Context, db *sql.DB, session string) error
}

var dbLayouts = []dbLayout{
	{[]string{"session", "message", "part"}, (*reader).read},
	{[]string{"session_v2", "session_message"}, (*reader).read2},
}

func (v dbLayout) readSessions(ctx context.Context, db *sql.DB, out transcript.Sink) error {
	sessions, err := db.QueryContext(ctx, `SELECT id, coalesce(parent_id, ''), coalesce(directory, '') FROM `+v.tables[0]+` ORDER BY time_created, id`)
	if err != nil {
		return fmt.Errorf("list sessions: %w", err)
	}
	defer sessions.Close()
	for sessions.Next() {
		var id, parent string
		session := &reader{Thread: transcript.NewThread(out)}
		if err := sessions.Scan(&id, &parent, &session.Base.Dir); err != nil {
			return err
		}
		// opencode sets effort at the top level, whatever the model could take.
		session.Base.Conversation, session.Base.Wire.InBand = id, new(false)
		if parent != "" {
			session.Base.Loop, session.Base.Conversation, session.Base.Agent = step.Subagent, parent, id
		}
		if err := v.read(session, ctx, db, id); err != nil {
			return fmt.Errorf("read a session: %w", err)
		}
	}
	return sessions.Err()
}

// reader reads one session. Version 1 has a message for each prompt and each reply, and its parts.
type reader struct {
	*transcript.Thread
	message transcript.Object
	// texts are the parts of a prompt, and answered says that the message opened a request.
	texts    []string
	answered bool
}

func (o *reader) read(ctx context.Context, db *sql.DB, session string) error {
	rows, err := db.QueryContext(ctx, `
		SELECT m.id, m.data, coalesce(p.data, '{}') FROM message m LEFT JOIN part p ON p.message_id = m.id
		WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id`, session)
	if err != nil {
		return err
	}
	defer rows.Close()
	defer o.Close()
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

func (o *reader) parse(data []byte) transcript.Object {
	value := wire.Parse(data)
	if !value.IsObject() {
		o.Out.Skip(transcript.CauseMalformed, 0)
	}
	return transcript.Split(value)
}

func (o *reader) startMessage(message transcript.Object) {
	o.message, o.texts = message, nil
	o.answered = message.Is("role", "assistant") && o.beginReply(message, message.Text("modelID"), message.Text("variant"), message.Flag("summary"))
}

// beginReply opens the request that a message answers, unless it has no usage.
func (o *reader) beginReply(message transcript.Object, model, variant string, compaction bool) (opened bool) {
	counts := transcript.Split(message.Get("tokens"))
	cache := transcript.Split(counts.Get("cache"))
	usage := step.Usage{Input: counts.Count("input"), CacheWrite: cache.Count("write"), CacheRead: cache.Count("read"), Reasoning: counts.Count("reasoning")}
	usage.Output = counts.Count("output") + usage.Reasoning
	if usage == (step.Usage{}) {
		return false
	}
	o.Base.Model, o.Base.ClientLevel = cmp.Or(model, o.Base.Model), level.FromWire(variant)
	if o.Base.PlanMode = message.Is("agent", "plan"); o.Base.Loop == step.Subagent {
		o.Base.AgentType = message.Text("agent")
	}
	created := transcript.Split(message.Get("time")).Time("created")
	o.Touch(created)
	if compaction {
		o.BeginSide(created)
		o.Compact()
	} else {
		o.Begin(created)
	}
	o.Open.Key, o.Open.Outcome.Usage = transcript.KeyOfReply(o.Out.Client, created, usage), usage
	return true
}

func (o *reader) readPart(part transcript.Object) {
	switch {
	case part.Is("type", "text") && !part.Flag("synthetic") && !part.Flag("ignored"):
		o.texts = transcript.Bounded(o.texts, part.Text("text"))
	case part.Is("type", "tool"):
		state := transcript.Split(part.Get("state"))
		result := state.Get("output")
		if state.Is("status", "error") {
			result = state.Get("error")
		}
		o.AddTool(o.Out.Tool(loggedCall(part.Text("tool"), state), result), time.Time{})
		// A message is completed only when its tools are.
		if o.answered {
			o.RepliedAt(transcript.Split(state.Get("time")).Time("start"))
		}
	}
}

func loggedCall(name string, state transcript.Object) toolcall.Call {
	c := toolcall.New(name, state.Get("input"))
	if exit := state.Get("metadata").Get("exit"); exit.Int() != 0 {
		c.ExitCode, c.Status = string(exit.Raw), toolcall.Flagged
	} else if c.Status = toolcall.Passed; !state.Is("status", "completed") {
		c.Status = toolcall.Flagged
	}
	return c
}

func (o *reader) endMessage() {
	times, text := transcript.Split(o.message.Get("time")), strings.Join(o.texts, "\n")
	switch {
	case o.message.Is("role", "user") && len(o.texts) > 0:
		o.AddTyped(text, times.Time("created"))
	case o.answered:
		if o.Open.Step.Loop != step.Side {
			o.Say(text)
		}
		if o.Open.Duration == 0 {
			o.RepliedAt(times.Time("completed"))
		}
	}
	if o.message.Get("error").Get("name").Text() == "MessageAbortedError" {
		o.Interrupt()
	}
}
