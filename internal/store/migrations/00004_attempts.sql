-- +goose Up

-- One row for each rung that a run of the ladder tried.
CREATE TABLE attempts (
    run     TEXT    NOT NULL,
    rung    INTEGER NOT NULL,
    time    BIGINT  NOT NULL,
    client  TEXT    NOT NULL,
    model   TEXT    NOT NULL,
    level   INTEGER NOT NULL,
    result  TEXT    NOT NULL,
    seconds DOUBLE PRECISION NOT NULL,
    cost    DOUBLE PRECISION,
    PRIMARY KEY (run, rung)
);
