package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/store"
	"effort/internal/view/report"
)

func get(handler http.Handler, url string, header http.Header) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, url, nil), httptest.NewRecorder()
	request.Header = header
	handler.ServeHTTP(response, request)
	return response
}

func TestOnlyTheWholeAddressShowsAnything(t *testing.T) {
	d := newDashboard(t)
	invention{turns: 8, stepsPerTurn: 2, days: 1}.fill(t, d.Store)
	handler := d.Handler()
	for _, c := range []struct {
		url    string
		header http.Header
		status int
		has    string
	}{
		{"http://localhost/secret/", nil, 200, "No verdict yet"},
		{"http://localhost/secret/?since=all", nil, 200, "/home/demo/shop"},
		{"http://localhost/secret/?since=2999-01-01", nil, 200, "No requests fall in this period"},
		{"http://localhost/secret/conversation?id=demo-0", nil, 200, "16 requests"},
		{"http://localhost/secret/?since=<b>", nil, 400, "&lt;b&gt;"},
		{"http://localhost/secret/conversation?id=other", nil, 404, "<code>effort status</code>"},
		{"http://localhost/", nil, 403, "effort ui"},
		{"http://localhost/secre/conversation?id=demo-0", nil, 403, "effort ui"},
		{"http://rebound.test/secret/", nil, 403, "Host"},
		{"http://localhost/secret/", http.Header{"Origin": {"http://localhost:1"}}, 403, "other origins"},
	} {
		got := get(handler, c.url, c.header)
		if got.Code != c.status || !strings.Contains(got.Body.String(), c.has) {
			t.Errorf("%s: %d, want %d with %q:\n%.2000s", c.url, got.Code, c.status, c.has, got.Body)
		}
		if got.Code == http.StatusOK && !strings.HasPrefix(got.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s has no policy", c.url)
		}
	}
}

func TestBarsAreTheReadersDaysAndLoseNothing(t *testing.T) {
	local := now.In(time.FixedZone("west", -8*60*60))
	for _, days := range []int{1, 30, 400, 20_000} {
		hours := []store.Hour{{Start: now.AddDate(0, 0, -days)}, {Start: now.Add(-11 * time.Hour)}, {Start: now.AddDate(0, 0, 3)}}
		for i := range hours {
			hours[i].Sent, hours[i].Turns = level.Low, 1
		}
		c, total := newCalendar(hours, time.Time{}, local), 0
		for _, s := range c.Periods {
			total += s.Turns
		}
		// Eleven hours ago is today in UTC, and yesterday in the west.
		if total != 3 || len(c.Periods) > mostBars || days == 30 && c.Periods[len(c.Periods)-2].Turns != 1 {
			t.Errorf("%d days: %d turns in %d bars", days, total, len(c.Periods))
		}
	}
}

// BenchmarkMillionRecords has every turn in the trial, which is the most that a report can have to read.
func BenchmarkMillionRecords(b *testing.B) {
	d := newDashboard(b)
	invention{turns: 62_500, stepsPerTurn: 16, days: 90}.fill(b, d.Store)
	handler := d.Handler()
	for name, path := range map[string]string{"ui": "?since=all", "conversation": "conversation?id=demo-1"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if got := get(handler, "http://localhost/secret/"+path, nil); got.Code != http.StatusOK {
					b.Fatal(got.Body)
				}
			}
		})
	}
	b.Run("report", func(b *testing.B) {
		for b.Loop() {
			_, err := report.Build(b.Context(), report.Input{Config: d.Config, Store: d.Store, Since: now.AddDate(0, 0, -90), Now: now})
			must(b, err)
		}
	})
	b.Run("status", func(b *testing.B) {
		for b.Loop() {
			all, err := report.LoadConversations(b.Context(), d.Store, now)
			must(b, err)
			if status := report.BuildStatus(b.Context(), report.StatusInput{Config: d.Config, Conversations: all}); len(status.Problems) > 0 {
				b.Fatal(status.Problems)
			}
		}
	})
}
