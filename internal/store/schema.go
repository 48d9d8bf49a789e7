package store

import (
	"context"
	"database/sql"
	"fmt"
)

// formatVersion is the version of the tables, of the result files beside them,
// and of the cursors that point into those.
const formatVersion = 1

// Times and durations are in microseconds. A result whose size is zero has
// expired, and its row is left to name the tool.
const schema = `
CREATE TABLE IF NOT EXISTS format (version BIGINT NOT NULL);
CREATE TABLE IF NOT EXISTS results (
	id TEXT PRIMARY KEY, caller TEXT NOT NULL, server TEXT NOT NULL, tool TEXT NOT NULL,
	parent TEXT NOT NULL, query TEXT NOT NULL, created BIGINT NOT NULL, size BIGINT NOT NULL, body BLOB);
CREATE INDEX IF NOT EXISTS results_live ON results (created) WHERE size > 0;
CREATE TABLE IF NOT EXISTS budgets (
	caller TEXT NOT NULL, session TEXT NOT NULL, client TEXT NOT NULL,
	spent BIGINT NOT NULL, updated BIGINT NOT NULL, PRIMARY KEY (caller, session));
CREATE TABLE IF NOT EXISTS uses (
	time BIGINT NOT NULL, caller TEXT NOT NULL, session TEXT NOT NULL, client TEXT NOT NULL,
	kind TEXT NOT NULL, route TEXT NOT NULL, server TEXT NOT NULL, tool TEXT NOT NULL,
	produced BIGINT NOT NULL, sent BIGINT NOT NULL, tools BIGINT NOT NULL, listed BIGINT NOT NULL,
	duration BIGINT NOT NULL, outcome TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS uses_time ON uses (time);
CREATE TABLE IF NOT EXISTS documents (
	kind TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (kind, key));
`

// prepare checks the database's version, after running create if it has none.
// create must make other processes wait until its transaction ends.
func prepare(ctx context.Context, db *sql.DB, create string) error {
	var version int
	read := func() error { return db.QueryRowContext(ctx, `SELECT version FROM format`).Scan(&version) }
	if read() != nil {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		stamp := fmt.Sprintf(`INSERT INTO format SELECT %d WHERE NOT EXISTS (SELECT 1 FROM format)`, formatVersion)
		if _, err := tx.ExecContext(ctx, create+stamp); err != nil {
			return err
		}
		if err := tx.Commit(); err != nil {
			return err
		}
		if err := read(); err != nil {
			return err
		}
	}
	if version > formatVersion {
		return fmt.Errorf("a newer scrimp wrote it (format %d): upgrade", version)
	}
	return nil
}
