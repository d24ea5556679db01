-- Ids and keys are 128-bit hashes in hexadecimal. All zeros stands for no edit.

-- +goose Up

-- A row never changes, and is never pruned: its conversation can be resumed at any time.
CREATE TABLE edits (
    id     TEXT PRIMARY KEY,
    parent TEXT NOT NULL,
    body   TEXT NOT NULL
);

-- An anchor ties a reply to the newest edit that it saw.
CREATE TABLE anchors (
    id           TEXT   PRIMARY KEY,
    conversation TEXT   NOT NULL,
    edit         TEXT   NOT NULL,
    time         BIGINT NOT NULL
);
CREATE INDEX anchors_without_edits ON anchors (time) WHERE edit = '00000000000000000000000000000000';
