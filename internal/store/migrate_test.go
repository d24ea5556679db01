package store

import (
	"database/sql"
	"encoding/json"
	"io/fs"
	"math"
	"testing"

	"github.com/pressly/goose/v3"

	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/testkit/pgtest"
)

// writeFirstVersion fills every table of the first schema but the records.
func writeFirstVersion(t *testing.T, db *sql.DB) {
	for _, st := range []statement{
		bind(`INSERT INTO conversations VALUES ('c', 'codex', '/project', $1)`, nanos(epoch)),
		bind(`INSERT INTO states VALUES ('c', '', 1, '{"policy":{"usual":{"model":"high"},"turn":{"number":7}}}')`),
		bind(`INSERT INTO controls VALUES ('c', '{"mode":"off"}')`),
		bind(`INSERT INTO notes VALUES ('note', $1, '42')`, int64(math.MaxInt64)),
		bind(`INSERT INTO labels VALUES ('r', 'user', 1, 'c', 0, '', '', '{"record":"r","level":"high"}')`),
		bind(`INSERT INTO counters VALUES ($1, 3)`, droppedCounter),
	} {
		_, err := db.Exec(st.query, st.args...)
		succeed(t, err)
	}
}

func checkFirstVersion(t *testing.T, s *Store) {
	state, controls, err := s.Load(t.Context(), router.Key{Conversation: "c"})
	succeed(t, err)
	same(t, state, stateAt(7))
	same(t, controls.Mode, policy.Off)
	conversations, err := s.Conversations(t.Context())
	succeed(t, err)
	same(t, conversations, []Conversation{{ID: "c", Client: "codex", Dir: "/project", Active: epoch}})
	var note int
	_, err = s.Note(t.Context(), "note", epoch, &note)
	succeed(t, err)
	same(t, note, 42)
	labels, err := s.Labels(t.Context())
	succeed(t, err)
	same(t, labels, []Label{{Record: "r", Level: level.High}})
	dropped, err := s.Dropped(t.Context())
	succeed(t, err)
	same(t, dropped, 3)
	_, err = s.RungTotals(t.Context(), epoch)
	succeed(t, err)
}

func TestAFileOfTheFirstVersionOpensWhole(t *testing.T) {
	path := t.TempDir() + "/effort.db"
	db, err := sql.Open("sqlite", path)
	succeed(t, err)
	files, err := fs.Sub(migrations, "migrations")
	succeed(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	succeed(t, err)
	_, err = provider.UpTo(t.Context(), 1)
	succeed(t, err)
	writeFirstVersion(t, db)
	const firstColumns = 27
	insert := `INSERT INTO records (id, ` + each("%s", recordColumns[:firstColumns]) + `) VALUES (?, ` + each("?%.0s", recordColumns[:firstColumns]) + `)`
	for _, rec := range drawnWork() {
		body, err := json.Marshal(rec)
		succeed(t, err)
		_, err = db.Exec(insert, recordValues(rec, string(body))[:1+firstColumns]...)
		succeed(t, err)
	}
	succeed(t, db.Close())

	s := openerAt(t, path)(Options{})
	checkFirstVersion(t, s)
	same(t, recordsOf(t, s, Filter{}), drawnWork())
	checkDrawnWork(t, s)
}

func TestASchemaOfTheFirstVersionIsBroughtUpToDate(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	db, err := sql.Open("pgx", url+"&search_path=effort")
	succeed(t, err)
	defer db.Close()
	script, err := postgresScript("effort", []string{"migrations/00001_core.sql"}, 0)
	succeed(t, err)
	_, err = db.Exec(script + `UPDATE schema_version SET version = 1`)
	succeed(t, err)
	writeFirstVersion(t, db)
	checkFirstVersion(t, openerAt(t, url)(Options{}))

	_, err = db.Exec(`UPDATE schema_version SET version = 99999`)
	succeed(t, err)
	same(t, openerAt(t, url)(Options{}).Opened(), false)
}
