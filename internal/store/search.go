package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"strings"
	"time"

	"effort/internal/router/record"
)

// ErrTooManyWords is for a search of more than MostWords.
var ErrTooManyWords = fmt.Errorf("a search takes at most %d words: leave some out", MostWords)

// Search selects conversations. A field that is zero selects all.
type Search struct {
	// Text has words and quoted phrases that one prompt must hold, or else the conversation's id, its start or its end.
	Text               string
	Model, Client, Dir string
	// Since and Until bound the hours in which the conversation made a request.
	Since, Until time.Time
	// Skip and Limit choose a page of the matches. Limit must be positive.
	Skip, Limit int
}

// Summary is a conversation with its sums, which count pruned turns too.
type Summary struct {
	Conversation
	Turns int
	// Cost is the list price in dollars of all but the Unpriced requests.
	Cost     float64
	Unpriced int
	Models   []string
	// Opening has the first prompt, or in a search the first that fits. Last is the main loop's latest request.
	// Either can be nil.
	Opening, Last *record.Record
}

// A conversation without steps is one that a client opened for itself, as to ask for a title. Its model finds it.
const searchConversations = `SELECT id, client, dir, active, count(*) OVER () FROM conversations
	WHERE active >= $1 AND ($2 = '' OR client = $2)
	AND EXISTS (SELECT 1 FROM activity WHERE conversation = conversations.id AND hour >= $3 AND hour < $4
		AND ($5 = '' OR model = $5) AND ($6 = '' OR project IN (SELECT id FROM projects WHERE dir = $6)))
	AND ($5 <> '' OR EXISTS (SELECT 1 FROM turns WHERE conversation = conversations.id AND steps > 0))`

func (search Search) statement(words []string) statement {
	// Shorter pieces of an id would be words too, as "add" is.
	const shortestID = 8
	first, end := nanos(search.Since)/int64(time.Hour), int64(math.MaxInt64)
	if !search.Until.IsZero() {
		// An hour belongs to the day in which it starts, as in the sums.
		first, end = nextWholeHour(search.Since), nextWholeHour(search.Until)
	}
	st := bind(searchConversations, nanos(search.Since), search.Client, first, end, search.Model, search.Dir, search.Limit, search.Skip)
	if len(words) > 0 {
		st.query += ` AND (`
		if len(words) == 1 && len(words[0]) >= shortestID {
			id := likeEscapes.Replace(words[0])
			st.query, st.args = st.query+`lower(id) LIKE $9 ESCAPE '!' OR lower(id) LIKE $10 ESCAPE '!' OR `, append(st.args, id+"%", "%"+id)
		}
		st.query += `id IN (SELECT conversation FROM prompts WHERE text <> ''`
		st = st.holding(words)
		st.query += `))`
	}
	st.query += ` ORDER BY era DESC, active DESC, id LIMIT $7 OFFSET $8`
	return st
}

var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`)

// searchTerms keeps what is in quotes together. A quote that is still open, as while typing, runs to the end.
func searchTerms(text string) (terms []string) {
	for i, piece := range strings.Split(straightQuotes.Replace(text), `"`) {
		words := foldedWords(piece)
		if i%2 == 1 && len(words) > 0 {
			words = []string{strings.Join(words, " ")}
		}
		terms = append(terms, words...)
	}
	return terms
}

// Search returns a page of the conversations that fit, the most recently active first, and how many fit.
// The count is zero for a page past the last.
func (s *Store) Search(ctx context.Context, search Search) (page []Summary, matches int, err error) {
	words := searchTerms(search.Text)
	if len(words) > MostWords {
		return nil, 0, ErrTooManyWords
	}
	if len(words) > 0 {
		if err := s.foldEarlierPrompts(ctx); err != nil {
			return nil, 0, err
		}
	}
	var found []Conversation
	err = s.flushAndQuery(ctx, search.statement(words), func(row *sql.Rows) error {
		c, err := scanConversation(row, &matches)
		found = append(found, c)
		return err
	})
	page = make([]Summary, len(found))
	for i := 0; i < len(found) && err == nil; i++ {
		page[i], err = s.summarize(ctx, found[i], words)
	}
	return page, matches, err
}

// Summarize adds up one conversation.
func (s *Store) Summarize(ctx context.Context, c Conversation) (Summary, error) {
	return s.summarize(ctx, c, nil)
}

func (s *Store) summarize(ctx context.Context, c Conversation, words []string) (Summary, error) {
	const sums = `SELECT coalesce(sum(starts), 0), coalesce(sum(cost), 0), coalesce(sum(unpriced), 0) FROM turns WHERE conversation = $1`
	summary := Summary{Conversation: c}
	var failed [4]error
	summary.Last, failed[0] = s.LastRequest(ctx, c.ID)
	summary.Opening, failed[1] = s.firstPrompt(ctx, c.ID, words)
	summary.Models, failed[2] = column[string](ctx, s, bind(`SELECT DISTINCT model FROM activity WHERE conversation = $1 AND model <> '' ORDER BY model`, c.ID))
	failed[3] = s.query(ctx, bind(sums, c.ID), func(row *sql.Rows) error { return row.Scan(&summary.Turns, &summary.Cost, &summary.Unpriced) })
	return summary, cmp.Or(failed[:]...)
}

// firstPrompt returns the first record whose prompt holds the words, else the first that has a prompt, else nil.
func (s *Store) firstPrompt(ctx context.Context, conversation string, words []string) (*record.Record, error) {
	st := bind(`SELECT body FROM records WHERE id = (SELECT record FROM prompts WHERE conversation = $1`, conversation).holding(words)
	st.query += ` ORDER BY record LIMIT 1)`
	switch found, err := bodies[record.Record](ctx, s, st); {
	case len(found) > 0:
		return &found[0], err
	case err == nil && len(words) > 0:
		return s.firstPrompt(ctx, conversation, nil)
	default:
		return nil, err
	}
}

// Choices are the values by which a search can narrow.
type Choices struct{ Models, Clients, Dirs []string }

// Choices returns each kind in order.
func (s *Store) Choices(ctx context.Context) (c Choices, err error) {
	_ = s.Flush(ctx) // What is committed is still worth reading.
	var failed [3]error
	c.Models, failed[0] = column[string](ctx, s, bind(`SELECT DISTINCT model FROM activity WHERE model <> '' ORDER BY model`))
	c.Clients, failed[1] = column[string](ctx, s, bind(`SELECT DISTINCT client FROM conversations WHERE client <> '' ORDER BY client`))
	c.Dirs, failed[2] = column[string](ctx, s, bind(`SELECT dir FROM projects ORDER BY dir`))
	return c, cmp.Or(failed[:]...)
}

// TurnStarts returns the IDs of the first requests of a conversation's turns, oldest first.
func (s *Store) TurnStarts(ctx context.Context, conversation string) ([]string, error) {
	_ = s.Flush(ctx) // What is committed is still worth reading.
	return column[string](ctx, s, bind(`SELECT id FROM records WHERE conversation = $1 AND starts_turn ORDER BY era, time, id`, conversation))
}
