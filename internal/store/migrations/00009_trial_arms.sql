-- Whether the trial's two arms would have treated a turn alike. 1 is alike and 2 is not. The turns
-- drawn before this have 0, so they are still compared.

-- +goose Up

ALTER TABLE turns ADD COLUMN arms INTEGER NOT NULL DEFAULT 0;
