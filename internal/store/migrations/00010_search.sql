-- What finds a conversation without reading its records. Both tables are pruned with the records.

-- +goose Up

-- text is the record's prompt as package store folds it. SQL cannot do that, so it is NULL until the first search.
CREATE TABLE prompts (
    conversation TEXT   NOT NULL,
    record       TEXT   NOT NULL,
    time         BIGINT NOT NULL,
    text         TEXT   NULL,
    PRIMARY KEY (conversation, record)
) WITHOUT ROWID;
CREATE INDEX prompts_to_fold ON prompts (record) WHERE text IS NULL;
INSERT INTO prompts (conversation, record, time) SELECT conversation, id, time FROM records WHERE body LIKE '%"prompt":"%';

-- When a conversation made requests, to which model and in which project.
CREATE TABLE activity (
    conversation TEXT   NOT NULL,
    hour         BIGINT NOT NULL,
    model        TEXT   NOT NULL,
    project      BIGINT NOT NULL,
    PRIMARY KEY (conversation, hour, model, project)
) WITHOUT ROWID;
INSERT INTO activity SELECT DISTINCT conversation, time / 3600000000000, model, coalesce(projects.id, project, 0)
FROM records LEFT JOIN projects USING (dir);
