package store

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"effort/internal/router/record"
	"effort/internal/router/step"
)

func idsFound(t *testing.T, s *Store, search Search) string {
	t.Helper()
	search.Limit = 100
	page, matches, err := s.Search(t.Context(), search)
	succeed(t, err)
	same(t, matches, len(page))
	var ids []string
	for _, c := range page {
		ids = append(ids, c.ID)
	}
	return strings.Join(ids, " ")
}

func saveSearchable(t *testing.T, s *Store) {
	for n, each := range [][2]string{
		{"zh", "请修复登录页面的错误"}, {"ja", "ﾃｽﾄを追加して、ＡＰＩを直して"}, {"ru", "Почини ТЕСТЫ"}, {"de", "Straße zum Cafe\u0301"},
		{"percent", "cut 50% of snake_case! in C:\\tmp"}, {"plain", "cut 500 of snakeXcase\nin two"}, {"0123456789-abcdefgh", ""},
		{"straight", `it's "not found"`}, {"curly", "it’s found, or not"},
	} {
		rec := request(each[0], n)
		rec.Prompt = each[1]
		s.SaveRecord(t.Context(), rec)
	}
	succeed(t, s.Flush(t.Context()))
}

func checkSearches(t *testing.T, s *Store) {
	for text, want := range map[string]string{
		"登录": "zh", "错": "zh", "登录\u3000错误": "zh", "テスト": "ja", "api": "ja", "тесты почини": "ru", "STRASSE": "de", "café": "de",
		"50%": "percent", "%": "percent", "_": "percent", "snake_case": "percent", "!": "percent", `:\t`: "percent", "％": "percent",
		"cut": "plain percent", " CUT  two ": "plain", "cut 登录": "", "'; --": "", "two\x00\xff": "plain",
		"01234567": "0123456789-abcdefgh", "ABCDEFGH": "0123456789-abcdefgh", "0123": "", "________": "",
		`"500 of"`: "plain", `"of 500"`: "", `“Not  found”`: "straight", `it "found, o`: "curly", "'": "curly straight", "it's": "curly straight", "it’s": "curly straight",
	} {
		if got := idsFound(t, s, Search{Text: text}); got != want {
			t.Errorf("%q finds %q, want %q", text, got, want)
		}
	}
}

func TestSearchTakesAnyScriptAndNoWildcard(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{})
		saveSearchable(t, s)
		checkSearches(t, s)
		_, _, err := s.Search(t.Context(), Search{Text: strings.Repeat("a ", MostWords+1), Limit: 1})
		same(t, errors.Is(err, ErrTooManyWords), true)

		// These are the rows that the migration makes of earlier records.
		migration, err := migrations.ReadFile("migrations/00010_search.sql")
		succeed(t, err)
		_, prompts, _ := strings.Cut(string(migration), "INSERT INTO prompts")
		prompts, _, _ = strings.Cut(prompts, ";")
		_, activity, _ := strings.Cut(string(migration), "INSERT INTO activity")
		succeed(t, s.commit(t.Context(), func(tx *sql.Tx) error {
			_, err := tx.Exec(`DELETE FROM prompts; DELETE FROM activity; INSERT INTO prompts` + prompts + `; INSERT INTO activity` + activity)
			return err
		}))
		checkSearches(t, open(Options{}))
	})
}

func TestSearchNarrowsByModelClientProjectAndDate(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		const day = 24 * 60 * 60
		s := open(Options{})
		save := func(conversation string, n int, change func(*record.Record)) {
			rec := request(conversation, n)
			rec.Prompt, rec.Cost = fmt.Sprint("prompt ", n), new(0.25)
			change(&rec)
			s.SaveRecord(t.Context(), rec)
		}
		save("moved", 1, func(r *record.Record) { r.Dir = "/first" })
		save("title", 2, func(r *record.Record) { r.Loop, r.Model, r.Prompt = step.Side, "tiny", "" })
		save("other", day, func(r *record.Record) { r.Client, r.Cost, r.Usage.Input = "pi", nil, 9 })
		save("moved", 2*day, func(r *record.Record) { r.Dir = "/second" })
		save("moved", 2*day+1, func(r *record.Record) { r.Loop, r.Model = step.Subagent, "small" })

		second := epoch.Truncate(24*time.Hour).AddDate(0, 0, 1)
		for _, c := range []struct {
			Search
			want string
		}{
			{Search{}, "moved other"}, {Search{Client: "pi"}, "other"}, {Search{Model: "small"}, "moved"}, {Search{Model: "tiny"}, "title"},
			{Search{Dir: "/first"}, "moved"}, {Search{Dir: "/first", Since: second}, ""}, {Search{Dir: "/second", Model: "small"}, "moved"},
			{Search{Since: second, Until: second.AddDate(0, 0, 1)}, "other"}, {Search{Since: epoch.Add((day + 1) * time.Second)}, "moved"},
		} {
			if got := idsFound(t, s, c.Search); got != c.want {
				t.Errorf("%+v finds %q, want %q", c.Search, got, c.want)
			}
		}

		page, _, err := s.Search(t.Context(), Search{Text: "172800", Limit: 1})
		succeed(t, err)
		same(t, []any{page[0].Opening.Prompt, page[0].Turns, page[0].Cost, page[0].Models}, []any{"prompt 172800", 2, 0.75, []string{"model", "small"}})
		page, matches, err := s.Search(t.Context(), Search{Skip: 1, Limit: 1})
		succeed(t, err)
		same(t, []any{matches, page[0].ID, page[0].Unpriced}, []any{2, "other", 1})
		choices, err := s.Choices(t.Context())
		succeed(t, err)
		same(t, choices, Choices{[]string{"model", "small", "tiny"}, []string{"codex", "pi"}, []string{"/first", "/second"}})
	})
}

func TestPruningLeavesNothingToSearch(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		writer := open(Options{})
		for n, prompt := range []string{"forget me", "keep me"} {
			rec := request("c", n*99*24*60*60)
			rec.Prompt = prompt
			writer.SaveRecord(t.Context(), rec)
		}
		succeed(t, writer.Close())
		s := open(later(100, 90))
		same(t, idsFound(t, s, Search{Text: "forget"}), "c")
		succeed(t, s.Prune(t.Context()))
		same(t, idsFound(t, s, Search{Text: "forget"}), "")
		same(t, idsFound(t, s, Search{Text: "keep"}), "c")
		same(t, []int{len(dump(t, s, "prompts")), len(dump(t, s, "activity"))}, []int{1, 1})
	})
}
