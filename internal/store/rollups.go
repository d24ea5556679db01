package store

import (
	"cmp"
	"fmt"
	"strings"

	"effort/internal/router/record"
	"effort/internal/router/step"
	"effort/internal/store/row"
)

// The columns that the tables hours and turns add up. The views hour_parts and turn_parts give one record's part.
var (
	hourSums = strings.Fields(`requests turns cost unpriced hits_after_change misses_after_change recached_after_change
		other_hits other_misses recached_other shift_price classifier_calls classifier_cost classify_ms`)
	turnSums = strings.Fields(`starts steps cost unpriced total_ms failed_tools raised lowered held wanted_higher wanted_lower`)
)

// each writes the format once for every column.
func each(format string, columns []string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = fmt.Sprintf(format, column)
	}
	return strings.Join(parts, ", ")
}

// addToHour and addToTurn add the part of the record $1, times $2.
var (
	addToHour = `INSERT INTO hours (hour, sent, wanted, held, ` + each("%s", hourSums) + `)
		SELECT hour, sent, wanted, held, ` + each("%s * CAST($2 AS INTEGER)", hourSums) + ` FROM hour_parts WHERE id = $1
		ON CONFLICT (hour, sent, wanted, held) DO UPDATE SET ` + each("%[1]s = hours.%[1]s + excluded.%[1]s", hourSums)
	addToTurn = `INSERT INTO turns (conversation, turn, started, ` + each("%s", turnSums) + `)
		SELECT conversation, turn, started, ` + each("%s * CAST($2 AS INTEGER)", turnSums) + ` FROM turn_parts WHERE id = $1
		ON CONFLICT (conversation, turn) DO UPDATE SET
			started = CASE WHEN excluded.started < turns.started THEN excluded.started ELSE turns.started END, ` +
		each("%[1]s = turns.%[1]s + excluded.%[1]s", turnSums)
)

// A subagent that does not name its turn works for the one that was running.
const setParentTurn = `UPDATE records SET parent_turn = coalesce(nullif($2, 0), (
	SELECT turn FROM turns WHERE conversation = $3 AND started <= $4 ORDER BY turn DESC LIMIT 1), 0) WHERE id = $1`

const openTurn = `UPDATE turns SET record = $3, sent = $4, typed = $5, interrupts = $6, corrects = $7, arm = $8, unit = $9, share = $10,
	model = $11, pick = $12, difficulty = $13, context = $14, cold = $15 WHERE conversation = $1 AND turn = $2`

// The column arms only ever rises, so the records of a turn may come in any order, and more than once.
const (
	armsAlike, armsDiffer = "1", "2"

	markAlike  = `UPDATE turns SET arms = ` + armsAlike + ` WHERE conversation = $1 AND turn = $2 AND arms = 0`
	markDiffer = `UPDATE turns SET arms = ` + armsDiffer + ` WHERE conversation = $1 AND turn = (SELECT coalesce(parent_turn, turn) FROM records WHERE id = $2)`
)

// withRollups surrounds the statement that stores a record: the sums give up the record that it replaces, if
// there is one, and take the new one.
func withRollups(r record.Record, upsert statement) []statement {
	statements := []statement{bind(addToHour, r.ID, -1), bind(addToTurn, r.ID, -1), bind(addToSpend, r.ID, -1), upsert, placeInProject(r)}
	if r.Loop == step.Subagent || r.Agent != "" && r.Loop == step.Side {
		statements = append(statements, bind(setParentTurn, r.ID, r.ParentTurn, r.Conversation, nanos(r.Time)))
	}
	statements = append(statements, bind(addToHour, r.ID, 1), bind(addToTurn, r.ID, 1), bind(addToSpend, r.ID, 1))
	switch {
	case r.Trial.Share == 0:
	case !r.ArmsAlike:
		statements = append(statements, bind(markDiffer, r.Conversation, r.ID))
	case r.StartsTurn():
		statements = append(statements, bind(markAlike, r.Conversation, r.Turn))
	}
	if !r.StartsTurn() {
		return statements
	}
	cache := cmp.Or(r.CacheAtDraw, &r.Expected)
	return append(statements, bind(openTurn, r.Conversation, r.Turn, r.ID, r.Sent, r.Kind == step.Prompt, r.Interrupted, r.Corrects,
		r.Trial.Arm, r.Trial.Unit, r.Trial.Share, cmp.Or(r.ClientModel, r.Model), r.Wanted, row.Difficulty(r.Verdict), cache.Tokens, !cache.Warm))
}
