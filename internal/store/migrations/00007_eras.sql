-- +goose Up

-- A new era begins when the clock is set back. Records are in the order of era, time and id.
ALTER TABLE records ADD COLUMN era BIGINT NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD COLUMN era BIGINT NOT NULL DEFAULT 0;

DROP INDEX records_by_conversation;
CREATE INDEX records_by_conversation ON records (conversation, era, time, id);
CREATE INDEX records_in_order ON records (era, time, id);

-- Earlier versions left what they pruned in the file. The next pruning is due now, and rewrites it.
DELETE FROM notes WHERE name = 'store/pruned';
INSERT INTO counters (name, value) SELECT 'pruned since rewrite', 1 WHERE EXISTS (SELECT 1 FROM turns) OR EXISTS (SELECT 1 FROM states);
