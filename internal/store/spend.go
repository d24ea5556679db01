package store

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"effort/internal/router/record"
	"effort/internal/store/row"
)

// The key of the table spend, and the columns that it adds up. The view spend_parts gives one record's part.
const spendKey = `hour, model, client, project, sent, moved_from`

var spendSums = strings.Fields(`requests typed_turns cost input cache_write cache_read output recached total_ms classifier_cost classify_ms`)

// addToSpend adds the part of the record $1, times $2.
var addToSpend = `INSERT INTO spend (` + spendKey + `, ` + each("%s", spendSums) + `)
	SELECT ` + spendKey + `, ` + each("%s * CAST($2 AS INTEGER)", spendSums) + ` FROM spend_parts WHERE id = $1
	ON CONFLICT (` + spendKey + `) DO UPDATE SET ` + each("%[1]s = spend.%[1]s + excluded.%[1]s", spendSums)

const (
	upsertProject = `INSERT INTO projects (dir, active) VALUES ($1, $2)
		ON CONFLICT (dir) DO UPDATE SET active = excluded.active WHERE excluded.active > projects.active`
	inheritProject = `UPDATE records SET project = (
		SELECT projects.id FROM conversations JOIN projects USING (dir) WHERE conversations.id = $2) WHERE id = $1`
)

// placeInProject follows the statement that stores a record, and comes before addToSpend takes it.
func placeInProject(r record.Record) statement {
	if r.Dir == "" {
		return bind(inheritProject, r.ID, r.Conversation)
	}
	return bind(upsertProject, r.Dir, nanos(r.Time))
}

// spendSince takes its arguments from splitAtHour. Ordering the union itself lets the table's key do most of that.
var spendSince = func() string {
	from := func(table string) string {
		return `SELECT coalesce(projects.dir, ''), ` + spendKey + ", " + each("%s", spendSums) + ` FROM ` + table + ` LEFT JOIN projects ON projects.id = project`
	}
	return from("spend") + ` WHERE hour >= $1 AND requests > 0 UNION ALL ` + from("spend_parts") + ` WHERE time >= $2 AND time < $3 ORDER BY ` + spendKey
}()

// Spend returns the sums of the requests since a time, oldest first. Those of pruned records are among them.
func (s *Store) Spend(ctx context.Context, since time.Time) (all []row.Spend, err error) {
	var r row.Spend
	var hour int64
	targets := []any{
		&r.Project.Dir, &hour, &r.Model, &r.Client, &r.Project.ID, &r.Sent, &r.MovedFrom, &r.Requests, &r.TypedTurns, &r.Cost,
		&r.Input, &r.CacheWrite, &r.CacheRead, &r.Output, &r.Recached, &r.TotalMS, &r.ClassifierCost, &r.ClassifyMS,
	}
	err = s.flushAndQuery(ctx, bind(spendSince, splitAtHour(since)...), func(rows *sql.Rows) error {
		err := rows.Scan(targets...)
		r.Hour = time.Unix(0, hour*int64(time.Hour))
		all = append(all, r)
		return err
	})
	return all, err
}
