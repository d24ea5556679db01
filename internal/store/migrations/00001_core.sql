-- Times are Unix nanoseconds. Levels are the numbers of package level, so that they compare.

-- +goose Up

-- The columns repeat what reports filter and sum; body is the whole record.
-- Every write takes a new revision, so that a reader can follow the commits of other processes.
CREATE TABLE records (
    revision     INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT    NOT NULL UNIQUE,
    time         BIGINT  NOT NULL,
    conversation TEXT    NOT NULL,
    client       TEXT    NOT NULL,
    dir          TEXT    NOT NULL,
    model        TEXT    NOT NULL,
    loop         TEXT    NOT NULL,
    kind         TEXT    NOT NULL,
    turn         INTEGER NOT NULL,
    starts_turn  BOOLEAN NOT NULL,
    mode         TEXT    NOT NULL,
    source       TEXT    NOT NULL,
    usual        INTEGER NOT NULL,
    client_level INTEGER NOT NULL,
    wanted       INTEGER NOT NULL,
    sent         INTEGER NOT NULL,
    delivery     TEXT    NOT NULL,
    changed      BOOLEAN NOT NULL,
    cache        TEXT    NOT NULL,
    recached     BIGINT  NOT NULL,
    input        BIGINT  NOT NULL,
    cache_write  BIGINT  NOT NULL,
    cache_read   BIGINT  NOT NULL,
    output       BIGINT  NOT NULL,
    reasoning    BIGINT  NOT NULL,
    cost         DOUBLE PRECISION,
    total_ms     DOUBLE PRECISION NOT NULL,
    body         TEXT    NOT NULL
);
CREATE INDEX records_by_time ON records (time, id);
CREATE INDEX records_by_conversation ON records (conversation, time, id);

-- One row for each conversation that has records, so that listing them reads no records.
CREATE TABLE conversations (
    id     TEXT   PRIMARY KEY,
    client TEXT   NOT NULL,
    dir    TEXT   NOT NULL,
    active BIGINT NOT NULL
);
CREATE INDEX conversations_by_activity ON conversations (active);

CREATE TABLE states (
    conversation TEXT   NOT NULL,
    agent        TEXT   NOT NULL,
    updated      BIGINT NOT NULL,
    body         TEXT   NOT NULL,
    PRIMARY KEY (conversation, agent)
);

CREATE TABLE controls (
    conversation TEXT PRIMARY KEY,
    body         TEXT NOT NULL
);

CREATE TABLE notes (
    name    TEXT   PRIMARY KEY,
    expires BIGINT NOT NULL,
    body    TEXT   NOT NULL
);

-- A label outlives its record, so it repeats what an evaluation needs.
CREATE TABLE labels (
    record       TEXT    NOT NULL,
    labeller     TEXT    NOT NULL,
    time         BIGINT  NOT NULL,
    conversation TEXT    NOT NULL,
    level        INTEGER NOT NULL,
    classifier   TEXT    NOT NULL,
    version      TEXT    NOT NULL,
    body         TEXT    NOT NULL,
    PRIMARY KEY (record, labeller)
);

CREATE TABLE counters (
    name  TEXT   PRIMARY KEY,
    value BIGINT NOT NULL
);
