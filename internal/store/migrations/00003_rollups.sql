-- Reports read sums, never every record. The sums hold no text of the user's, and outlive the records.

-- +goose Up

-- parent_turn is the main loop's turn that a subagent works for.
ALTER TABLE records ADD COLUMN parent_turn      INTEGER;
ALTER TABLE records ADD COLUMN note             TEXT             NOT NULL DEFAULT '';
ALTER TABLE records ADD COLUMN shift_price      DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE records ADD COLUMN failed_tools     INTEGER          NOT NULL DEFAULT 0;
ALTER TABLE records ADD COLUMN checkpoint       BOOLEAN          NOT NULL DEFAULT FALSE;
ALTER TABLE records ADD COLUMN classifier_calls INTEGER          NOT NULL DEFAULT 0;
ALTER TABLE records ADD COLUMN classifier_cost  DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE records ADD COLUMN classify_ms      DOUBLE PRECISION NOT NULL DEFAULT 0;

-- begin SQLite: no PostgreSQL store had records before this version.
UPDATE records SET
    note             = coalesce(body ->> '$.note', ''),
    shift_price      = coalesce(body ->> '$.shift_price', 0),
    checkpoint       = body -> '$.checkpoint' IS NOT NULL,
    classifier_calls = (body -> '$.classifier' IS NOT NULL) + (body -> '$.checkpoint' IS NOT NULL),
    classifier_cost  = coalesce(body ->> '$.call.cost', 0) + coalesce(body ->> '$.checkpoint.call.cost', 0),
    classify_ms      = coalesce(body ->> '$.timings.classify_ms', 0);
UPDATE records SET parent_turn = coalesce((
    SELECT main.turn FROM records AS main
    WHERE main.conversation = records.conversation AND main.time <= records.time AND main.loop = 'main'
    ORDER BY main.time DESC LIMIT 1), 0)
WHERE loop = 'subagent';
-- end SQLite

CREATE INDEX records_with_checkpoints ON records (time) WHERE checkpoint;

-- What each record adds to its hour. Hours, unlike days, add up to a day in the reader's time zone.
CREATE VIEW hour_parts AS SELECT
    id, time, time / 3600000000000 AS hour, sent, wanted,
    CASE WHEN delivery <> 'held' THEN '' WHEN note = '' THEN 'held' ELSE note END AS held,
    1 AS requests,
    CAST(starts_turn AS INTEGER) AS turns,
    coalesce(cost, 0) AS cost,
    CAST(cost IS NULL AND input + cache_write + cache_read + output > 0 AS INTEGER) AS unpriced,
    CAST(cache = 'hit' AND changed AS INTEGER) AS hits_after_change,
    CAST(cache = 'miss' AND changed AS INTEGER) AS misses_after_change,
    CASE WHEN cache = 'miss' AND changed THEN recached ELSE 0 END AS recached_after_change,
    CAST(cache = 'hit' AND NOT changed AS INTEGER) AS other_hits,
    CAST(cache = 'miss' AND NOT changed AS INTEGER) AS other_misses,
    CASE WHEN cache = 'miss' AND NOT changed THEN recached ELSE 0 END AS recached_other,
    shift_price, classifier_calls, classifier_cost, classify_ms
FROM records;

CREATE TABLE hours (
    hour                  BIGINT           NOT NULL,
    sent                  INTEGER          NOT NULL,
    wanted                INTEGER          NOT NULL,
    held                  TEXT             NOT NULL,
    requests              BIGINT           NOT NULL,
    turns                 BIGINT           NOT NULL,
    cost                  DOUBLE PRECISION NOT NULL,
    unpriced              BIGINT           NOT NULL,
    hits_after_change     BIGINT           NOT NULL,
    misses_after_change   BIGINT           NOT NULL,
    recached_after_change BIGINT           NOT NULL,
    other_hits            BIGINT           NOT NULL,
    other_misses          BIGINT           NOT NULL,
    recached_other        BIGINT           NOT NULL,
    shift_price           DOUBLE PRECISION NOT NULL,
    classifier_calls      BIGINT           NOT NULL,
    classifier_cost       DOUBLE PRECISION NOT NULL,
    classify_ms           DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (hour, sent, wanted, held)
) WITHOUT ROWID;

INSERT INTO hours SELECT hour, sent, wanted, held, sum(requests), sum(turns), sum(cost), sum(unpriced),
    sum(hits_after_change), sum(misses_after_change), sum(recached_after_change),
    sum(other_hits), sum(other_misses), sum(recached_other),
    sum(shift_price), sum(classifier_calls), sum(classifier_cost), sum(classify_ms)
FROM hour_parts GROUP BY hour, sent, wanted, held;

-- What each record adds to its turn. A level that the client capped is not one that the router moved,
-- so the wish has to point the same way.
CREATE VIEW turn_parts AS SELECT
    id, conversation, coalesce(parent_turn, turn) AS turn, time AS started,
    CAST(starts_turn AS INTEGER) AS starts,
    CAST(loop <> 'side' AS INTEGER) AS steps,
    coalesce(cost, 0) + classifier_cost AS cost,
    CAST(cost IS NULL AND input + cache_write + cache_read + output > 0 AS INTEGER) AS unpriced,
    total_ms, failed_tools,
    CAST(routed AND mode = 'enforce' AND sent > client_level AND wanted > client_level AS INTEGER) AS raised,
    CAST(routed AND mode = 'enforce' AND sent < client_level AND wanted < client_level AS INTEGER) AS lowered,
    CAST(loop = 'main' AND delivery = 'held' AS INTEGER) AS held,
    CAST(routed AND mode = 'shadow' AND wanted > sent AS INTEGER) AS wanted_higher,
    CAST(routed AND mode = 'shadow' AND wanted < sent AS INTEGER) AS wanted_lower
FROM (SELECT *, loop = 'main' AND source NOT IN ('client', 'hand') AS routed FROM records) AS flagged;

CREATE TABLE turns (
    conversation  TEXT             NOT NULL,
    turn          INTEGER          NOT NULL,
    started       BIGINT           NOT NULL,
    starts        INTEGER          NOT NULL,
    steps         INTEGER          NOT NULL,
    cost          DOUBLE PRECISION NOT NULL,
    unpriced      INTEGER          NOT NULL,
    total_ms      DOUBLE PRECISION NOT NULL,
    failed_tools  INTEGER          NOT NULL,
    raised        INTEGER          NOT NULL,
    lowered       INTEGER          NOT NULL,
    held          INTEGER          NOT NULL,
    wanted_higher INTEGER          NOT NULL,
    wanted_lower  INTEGER          NOT NULL,
    -- The rest comes from the turn's first request, whose id is in record.
    record        TEXT             NOT NULL DEFAULT '',
    sent          INTEGER          NOT NULL DEFAULT 0,
    typed         BOOLEAN          NOT NULL DEFAULT FALSE,
    interrupts    BOOLEAN          NOT NULL DEFAULT FALSE,
    corrects      BOOLEAN          NOT NULL DEFAULT FALSE,
    arm           TEXT             NOT NULL DEFAULT '',
    unit          TEXT             NOT NULL DEFAULT '',
    share         DOUBLE PRECISION NOT NULL DEFAULT 0,
    model         TEXT             NOT NULL DEFAULT '',
    pick          INTEGER          NOT NULL DEFAULT 0,
    difficulty    DOUBLE PRECISION NOT NULL DEFAULT 0,
    context       BIGINT           NOT NULL DEFAULT 0,
    cold          BOOLEAN          NOT NULL DEFAULT FALSE,
    PRIMARY KEY (conversation, turn)
) WITHOUT ROWID;

INSERT INTO turns (conversation, turn, started, starts, steps, cost, unpriced, total_ms, failed_tools,
    raised, lowered, held, wanted_higher, wanted_lower)
SELECT conversation, turn, min(started), sum(starts), sum(steps), sum(cost), sum(unpriced), sum(total_ms), sum(failed_tools),
    sum(raised), sum(lowered), sum(held), sum(wanted_higher), sum(wanted_lower)
FROM turn_parts GROUP BY conversation, turn;

-- begin SQLite
UPDATE turns SET
    record     = first.id,
    sent       = first.sent,
    typed      = first.kind = 'prompt',
    interrupts = coalesce(body ->> '$.interrupted', FALSE),
    arm        = coalesce(body ->> '$.trial.arm', ''),
    unit       = coalesce(body ->> '$.trial.unit', ''),
    share      = coalesce(body ->> '$.trial.share', 0),
    model      = coalesce(body ->> '$.client_model', first.model),
    pick       = first.wanted,
    difficulty = CASE WHEN body ->> '$.unfamiliar' THEN 0 ELSE coalesce((body ->> '$.probabilities.low') + 2 * (body ->> '$.probabilities.medium')
        + 3 * (body ->> '$.probabilities.high') + 4 * (body ->> '$.probabilities.xhigh'), 0) END,
    context    = coalesce(body ->> '$.expected_cache.tokens', 0),
    cold       = NOT coalesce(body ->> '$.expected_cache.warm', FALSE)
FROM records AS first
WHERE first.starts_turn AND first.conversation = turns.conversation AND first.turn = turns.turn;
-- end SQLite
