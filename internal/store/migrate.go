package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// versionTable is goose's own table, but with unique versions. Goose has no lock for SQLite; this way, when two
// processes race to apply a migration, the loser's transaction rolls back.
const versionTable = `
	CREATE TABLE IF NOT EXISTS goose_db_version (
		id         INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL UNIQUE,
		is_applied INTEGER NOT NULL,
		tstamp     TIMESTAMP DEFAULT (datetime('now'))
	);
	INSERT INTO goose_db_version (version_id, is_applied) VALUES (0, 1) ON CONFLICT DO NOTHING`

// migrate brings the schema up to date. One that already is takes no write lock.
func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return fmt.Errorf("read migrations: %w", err)
	}
	sources := provider.ListSources()
	latest := sources[len(sources)-1].Version

	version, err := schemaVersion(ctx, db)
	for err == nil && version < latest {
		_, failure := provider.Up(ctx)
		before := version
		// A failure after which the version has moved is a race that another process won.
		if version, err = schemaVersion(ctx, db); err == nil && version == before {
			return fmt.Errorf("migrate: %w", failure)
		}
	}
	if version > latest {
		return ErrNewer
	}
	return err
}

func schemaVersion(ctx context.Context, db *sql.DB) (int64, error) {
	var version sql.NullInt64
	err := db.QueryRowContext(ctx, `SELECT max(version_id) FROM goose_db_version`).Scan(&version)
	if refused(err) || err == nil && !version.Valid {
		_, err = db.ExecContext(ctx, versionTable)
	}
	return version.Int64, err
}
