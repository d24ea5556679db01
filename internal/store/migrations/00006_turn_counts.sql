-- The program says what a request makes its turn count as, and the view no longer works that out.

-- +goose Up

DROP VIEW turn_parts;

ALTER TABLE records ADD COLUMN raised        BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE records ADD COLUMN lowered       BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE records ADD COLUMN held          BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE records ADD COLUMN wanted_higher BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE records ADD COLUMN wanted_lower  BOOLEAN NOT NULL DEFAULT FALSE;

-- Earlier records keep what they have added to the sums, so that replacing one takes the same away.
UPDATE records SET held = TRUE WHERE loop = 'main' AND delivery = 'held';
UPDATE records SET
    raised        = mode = 'enforce' AND sent > client_level AND wanted > client_level,
    lowered       = mode = 'enforce' AND sent < client_level AND wanted < client_level,
    wanted_higher = mode = 'shadow' AND wanted > sent,
    wanted_lower  = mode = 'shadow' AND wanted < sent
WHERE loop = 'main' AND source NOT IN ('client', 'hand') AND (sent <> client_level OR wanted <> sent);

CREATE VIEW turn_parts AS SELECT
    id, conversation, coalesce(parent_turn, turn) AS turn, time AS started,
    CAST(starts_turn AS INTEGER) AS starts,
    CAST(loop <> 'side' AS INTEGER) AS steps,
    coalesce(cost, 0) + classifier_cost AS cost,
    CAST(cost IS NULL AND input + cache_write + cache_read + output > 0 AS INTEGER) AS unpriced,
    total_ms, failed_tools,
    CAST(raised AS INTEGER) AS raised,
    CAST(lowered AS INTEGER) AS lowered,
    CAST(held AS INTEGER) AS held,
    CAST(wanted_higher AS INTEGER) AS wanted_higher,
    CAST(wanted_lower AS INTEGER) AS wanted_lower
FROM records;
