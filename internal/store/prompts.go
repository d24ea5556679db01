package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"effort/internal/router/record"
)

// MostWords is how many words a search may have.
const MostWords = 12

// foldedWords splits text at spaces, without regard to letter case, width or how an accent was typed. The two
// databases would each fold in their own way, and SQLite only ASCII.
func foldedWords(text string) []string {
	folded := norm.NFKC.String(cases.Fold().String(norm.NFKC.String(strings.ToValidUTF8(text, " "))))
	return strings.FieldsFunc(folded, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
}

func foldedPrompts(r record.Record) string {
	texts := []string{r.Prompt}
	for _, queued := range r.Judging.Queued {
		texts = append(texts, queued.Prompt)
	}
	return strings.Join(foldedWords(strings.Join(texts, " ")), " ")
}

const (
	upsertPrompt = `INSERT INTO prompts (conversation, record, time, text) VALUES ($1, $2, $3, $4)
		ON CONFLICT (conversation, record) DO UPDATE SET text = excluded.text`
	insertActivity = `INSERT INTO activity (conversation, hour, model, project)
		SELECT CAST($2 AS TEXT), hour, model, project FROM spend_parts WHERE id = $1 ON CONFLICT DO NOTHING`
)

// searchRows follows the statements that store a record and place it in its project.
func searchRows(r record.Record) []statement {
	statements := []statement{bind(insertActivity, r.ID, r.Conversation)}
	if text := foldedPrompts(r); text != "" {
		statements = append(statements, bind(upsertPrompt, r.Conversation, r.ID, nanos(r.Time), text))
	}
	return statements
}

// foldEarlierPrompts finishes the migration that made the table of prompts.
func (s *Store) foldEarlierPrompts(ctx context.Context) error {
	const (
		unfolded = `SELECT body FROM prompts JOIN records ON records.id = prompts.record WHERE text IS NULL LIMIT $1`
		// An update cannot bring back a row that was pruned meanwhile.
		update = `UPDATE prompts SET text = $2 WHERE conversation = (SELECT conversation FROM records WHERE id = $1) AND record = $1`
	)
	for {
		records, err := bodies[record.Record](ctx, s, bind(unfolded, pageSize))
		if err != nil || len(records) == 0 {
			return err
		}
		var w write
		for _, rec := range records {
			w.statements = append(w.statements, bind(update, rec.ID, foldedPrompts(rec)))
		}
		if err := s.commitWrites(ctx, []*write{&w}, false); err != nil {
			return err
		}
	}
}

var likeEscapes = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// holding adds the condition that a row of prompts holds every word. A word may lie inside another, since
// Chinese and Japanese put no spaces between them.
func (st statement) holding(words []string) statement {
	for _, word := range words {
		text := "text"
		// Keyboards differ in which apostrophe they type.
		if word = strings.ReplaceAll(word, "’", "'"); strings.Contains(word, "'") {
			text = `replace(text, '’', '''')`
		}
		st.args = append(st.args, "%"+likeEscapes.Replace(word)+"%")
		st.query += fmt.Sprintf(` AND %s LIKE $%d ESCAPE '!'`, text, len(st.args))
	}
	return st
}

// column runs a query of one column.
func column[T any](ctx context.Context, s *Store, st statement) (values []T, err error) {
	err = s.query(ctx, st, func(row *sql.Rows) error {
		values = append(values, *new(T))
		return row.Scan(&values[len(values)-1])
	})
	return values, err
}
