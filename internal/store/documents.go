package store

import (
	"context"
	"database/sql"
)

// Put keeps a small document under a kind and a key, in place of any that was
// there. A key of over 256 bytes is listed in a shortened form.
func (s *Store) Put(ctx context.Context, kind, key string, value []byte) error {
	if value == nil {
		value = []byte{}
	}
	return s.exec(ctx, `INSERT INTO documents (kind, key, value) VALUES (?, ?, ?)
		ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value`, kind, storable(key), value)
}

// Get returns a document, or nil when there is none.
func (s *Store) Get(ctx context.Context, kind, key string) ([]byte, error) {
	var value []byte
	err := s.rows(ctx, queryTimeout, `SELECT value FROM documents WHERE kind = ? AND key = ?`,
		[]any{kind, storable(key)}, func(row *sql.Rows) error { return row.Scan(&value) })
	return value, err
}

// List visits the documents of a kind, in the order of their keys.
func (s *Store) List(ctx context.Context, kind string, visit func(key string, value []byte) error) error {
	return s.rows(ctx, reportTimeout, `SELECT key, value FROM documents WHERE kind = ? ORDER BY key`,
		[]any{kind}, func(row *sql.Rows) error {
			var key string
			var value []byte
			if err := row.Scan(&key, &value); err != nil {
				return err
			}
			return visit(key, value)
		})
}
