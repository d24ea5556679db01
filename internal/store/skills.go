package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	"effort/internal/skills/skilllog"
)

type skillLogKey string

// SaveSkillDecision implements skills.Store.
func (s *Store) SaveSkillDecision(d skilllog.Decision) {
	const insert = `INSERT INTO skill_decisions (id, time, conversation, skill, arm, body) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`
	if body, ok := s.encode(d); ok {
		s.enqueue(write{key: skillLogKey(d.ID), expendable: true, statements: []statement{
			bind(insert, d.ID, nanos(d.Time), d.Conversation, d.Suggestion, string(d.Arm), body),
		}})
	}
}

// SaveSkillCall implements skills.Store.
func (s *Store) SaveSkillCall(c skilllog.Call) {
	const insert = `INSERT INTO skill_calls (id, time, conversation, skill, typed) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`
	s.enqueue(write{key: skillLogKey(c.ID), expendable: true, statements: []statement{
		bind(insert, c.ID, nanos(c.Time), c.Conversation, c.Skill, c.Typed),
	}})
}

// SkillSeen implements skills.Store.
func (s *Store) SkillSeen(ctx context.Context, conversation, skill string, since time.Time) (seen bool, err error) {
	const either = `SELECT 1 FROM skill_decisions WHERE skill = $1 AND conversation = $2 AND time > $3 AND arm <> $4
		UNION SELECT 1 FROM skill_calls WHERE skill = $1 AND conversation = $2 AND time > $3`
	err = s.flushAndQuery(ctx, bind(either, skill, conversation, nanos(since), string(skilllog.Repeated)), func(*sql.Rows) error {
		seen = true
		return nil
	})
	return seen, err
}

// SkillIgnored implements skills.Store.
func (s *Store) SkillIgnored(ctx context.Context, skill string, now time.Time) (ignored int, err error) {
	const streak = `SELECT count(*) FROM skill_decisions WHERE skill = $1 AND arm = $2 AND time <= $3 AND time > (
		SELECT coalesce(max(d.time), 0) FROM skill_decisions d
		JOIN skill_calls c ON c.skill = d.skill AND c.conversation = d.conversation AND c.time BETWEEN d.time AND d.time + $4
		WHERE d.skill = $1 AND d.arm IN ($2, $5) AND NOT c.typed)`
	st := bind(streak, skill, string(skilllog.Hinted), nanos(now.Add(-skilllog.FollowWindow)), int64(skilllog.FollowWindow), string(skilllog.Muted))
	err = s.flushAndQuery(ctx, st, func(row *sql.Rows) error { return row.Scan(&ignored) })
	return ignored, err
}

// SkillDecisions returns the log since a time, oldest first.
func (s *Store) SkillDecisions(ctx context.Context, since time.Time) ([]skilllog.Decision, error) {
	_ = s.Flush(ctx) // What is committed is still worth reading, and Err reports the failure.
	return bodies[skilllog.Decision](ctx, s, bind(`SELECT body FROM skill_decisions WHERE time >= $1 ORDER BY time, id`, nanos(since)))
}

// SkillHistory returns all but the roster of what a summary reads.
func (s *Store) SkillHistory(ctx context.Context, since, now time.Time) (h skilllog.History, err error) {
	h = skilllog.History{Since: since, Now: now, Ignored: map[string]int{}, Listings: map[string]skilllog.Listing{}, Requests: map[string]int{}}
	if h.Decisions, err = s.SkillDecisions(ctx, since); err != nil {
		return h, err
	}
	const calls = `SELECT id, time, conversation, skill, typed FROM skill_calls WHERE time >= $1 ORDER BY time, id`
	err = s.query(ctx, bind(calls, nanos(since)), func(row *sql.Rows) error {
		var c skilllog.Call
		var at int64
		err := row.Scan(&c.ID, &at, &c.Conversation, &c.Skill, &c.Typed)
		c.Time = time.Unix(0, at)
		h.Calls = append(h.Calls, c)
		return err
	})
	if err == nil {
		err = s.readIgnored(ctx, &h)
	}
	if err == nil {
		err = s.readListings(ctx, &h)
	}
	return h, err
}

func (s *Store) readIgnored(ctx context.Context, h *skilllog.History) error {
	var names []string
	err := s.query(ctx, bind(`SELECT DISTINCT skill FROM skill_decisions WHERE arm = $1`, string(skilllog.Hinted)), func(row *sql.Rows) error {
		names = append(names, "")
		return row.Scan(&names[len(names)-1])
	})
	for _, name := range names {
		if err == nil {
			h.Ignored[name], err = s.SkillIgnored(ctx, name, h.Now)
		}
	}
	return err
}

func (s *Store) readListings(ctx context.Context, h *skilllog.History) error {
	notes, err := s.Notes(ctx, skilllog.ListingPrefix, h.Now)
	if err != nil || len(notes) == 0 {
		return err
	}
	for name, body := range notes {
		var listing skilllog.Listing
		if err := json.Unmarshal(body, &listing); err != nil {
			return s.explain(err)
		}
		h.Listings[strings.TrimPrefix(name, skilllog.ListingPrefix)] = listing
	}
	const requests = `SELECT conversation, count(*) FROM records WHERE time >= $1 AND loop = 'main' GROUP BY conversation`
	return s.query(ctx, bind(requests, nanos(h.Since)), func(row *sql.Rows) error {
		var conversation string
		var count int
		err := row.Scan(&conversation, &count)
		h.Requests[conversation] = count
		return err
	})
}
