-- Sums by model, client, project and level. They outlive the records, and a project's name does not.

-- +goose Up

-- An id is never used again, and says nothing of the name.
CREATE TABLE projects (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    dir    TEXT   NOT NULL UNIQUE,
    active BIGINT NOT NULL
);
INSERT INTO projects (dir, active) SELECT dir, max(time) FROM records WHERE dir <> '' GROUP BY dir;

-- project is set for a request that shows no directory, to its conversation's.
ALTER TABLE records ADD COLUMN project    BIGINT;
ALTER TABLE records ADD COLUMN moved_from INTEGER NOT NULL DEFAULT 0;

UPDATE records SET project = (
    SELECT projects.id FROM conversations JOIN projects USING (dir) WHERE conversations.id = records.conversation)
WHERE dir = '';
UPDATE records SET moved_from = client_level
WHERE raised OR lowered OR loop = 'subagent' AND mode = 'enforce' AND source NOT IN ('client', 'hand') AND sent <> client_level;

CREATE VIEW spend_parts AS SELECT
    records.id, time, time / 3600000000000 AS hour, model, client, coalesce(projects.id, project, 0) AS project, sent, moved_from,
    1 AS requests,
    CAST(starts_turn AND kind = 'prompt' AS INTEGER) AS typed_turns,
    coalesce(cost, 0) AS cost,
    input, cache_write, cache_read, output,
    CASE WHEN cache = 'miss' AND changed THEN recached ELSE 0 END AS recached,
    total_ms, classifier_cost, classify_ms
FROM records LEFT JOIN projects USING (dir);

CREATE TABLE spend (
    hour            BIGINT           NOT NULL,
    model           TEXT             NOT NULL,
    client          TEXT             NOT NULL,
    project         BIGINT           NOT NULL,
    sent            INTEGER          NOT NULL,
    moved_from      INTEGER          NOT NULL,
    requests        BIGINT           NOT NULL,
    typed_turns     BIGINT           NOT NULL,
    cost            DOUBLE PRECISION NOT NULL,
    input           BIGINT           NOT NULL,
    cache_write     BIGINT           NOT NULL,
    cache_read      BIGINT           NOT NULL,
    output          BIGINT           NOT NULL,
    recached        BIGINT           NOT NULL,
    total_ms        DOUBLE PRECISION NOT NULL,
    classifier_cost DOUBLE PRECISION NOT NULL,
    classify_ms     DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (hour, model, client, project, sent, moved_from)
) WITHOUT ROWID;

INSERT INTO spend SELECT hour, model, client, project, sent, moved_from, sum(requests), sum(typed_turns), sum(cost),
    sum(input), sum(cache_write), sum(cache_read), sum(output), sum(recached), sum(total_ms), sum(classifier_cost), sum(classify_ms)
FROM spend_parts GROUP BY hour, model, client, project, sent, moved_from;
