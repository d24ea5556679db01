-- +goose Up

-- One row for each prompt. Skill and arm are empty when nothing was suggested.
CREATE TABLE skill_decisions (
    id           TEXT   PRIMARY KEY,
    time         BIGINT NOT NULL,
    conversation TEXT   NOT NULL,
    skill        TEXT   NOT NULL,
    arm          TEXT   NOT NULL,
    body         TEXT   NOT NULL
);
CREATE INDEX skill_decisions_by_time ON skill_decisions (time);
CREATE INDEX skill_decisions_by_skill ON skill_decisions (skill, time);

CREATE TABLE skill_calls (
    id           TEXT    PRIMARY KEY,
    time         BIGINT  NOT NULL,
    conversation TEXT    NOT NULL,
    skill        TEXT    NOT NULL,
    typed        BOOLEAN NOT NULL
);
CREATE INDEX skill_calls_by_time ON skill_calls (time);
CREATE INDEX skill_calls_by_skill ON skill_calls (skill, conversation, time);
