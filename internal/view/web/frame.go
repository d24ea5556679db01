package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"effort/internal/config"
	"effort/internal/view/report"
)

const allTime = "all"

// A period ends now. Since is its start, as `effort report --since` takes it.
type period struct{ Since, Name string }

// Span names the period inside a sentence.
func (p period) Span() string {
	switch {
	case p.Since == allTime:
		return "all time"
	case slices.Contains(periods, p):
		return "the last " + p.Name
	default:
		return "the time " + strings.Replace(p.Name, "Since", "since", 1)
	}
}

var periods = []period{{"24h", "24 hours"}, {"7d", "7 days"}, {"30d", "30 days"}, {"90d", "90 days"}, {allTime, "All time"}}

// frame is what every page has: the time, the settings, and the period, which its links carry on.
type frame struct {
	Title string
	// Path is the page's own, after the token.
	Path string
	Now  time.Time
	// The script fetches Source again once the dashboard's version is no longer Version.
	Source, Version string
	// Chosen is empty until the reader picks a period.
	Chosen string

	since  time.Time
	query  url.Values
	config *config.Config
}

// newFrame returns one that can show its error.
func (d *Dashboard) newFrame(r *http.Request) (f frame, err error) {
	f = frame{Path: "./" + strings.TrimPrefix(r.URL.Path, "/"+d.Token+"/"), Now: d.Now(), Version: d.version(r), query: r.URL.Query()}
	chosen := strings.ToLower(strings.TrimSpace(f.query.Get("since")))
	if chosen != allTime {
		if f.since, err = report.ParseSince(cmp.Or(chosen, report.DefaultSince), f.Now); err != nil {
			return f, problem{http.StatusBadRequest, err}
		}
	}
	f.Chosen, f.Source = chosen, f.With()
	f.config, err = d.Config.Reload()
	return f, err
}

// Current is the period in force, unless a search's own dates take its place.
func (f frame) Current() period {
	if f.Path == "./conversations" && f.query.Get("from")+f.query.Get("to") != "" {
		return period{}
	}
	since := cmp.Or(f.Chosen, report.DefaultSince)
	if known := slices.IndexFunc(periods, func(p period) bool { return p.Since == since }); known >= 0 {
		return periods[known]
	}
	layout := "Jan 2, 15:04"
	if f.since.Year() != f.Now.Year() {
		layout = "Jan 2, 2006"
	}
	return period{since, "Since " + f.since.Format(layout)}
}

// Periods are those to choose from.
func (f frame) Periods() []period {
	if current := f.Current(); current != (period{}) && !slices.Contains(periods, current) {
		return append([]period{current}, periods...)
	}
	return periods
}

// experimentsSince cuts a trial or a benchmark only to a period that the reader chose, as `effort report` does.
func (f frame) experimentsSince() time.Time {
	if f.Chosen == "" {
		return time.Time{}
	}
	return f.since
}

// Link gives the address of a page in the same period. It takes names and values in turn.
func (f frame) Link(path string, pairs ...any) string {
	return address(path, url.Values{"since": {f.Chosen}}, pairs)
}

// With gives this page's address with some values changed.
func (f frame) With(pairs ...any) string { return address(f.Path, maps.Clone(f.query), pairs) }

func address(path string, query url.Values, pairs []any) string {
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(fmt.Sprint(pair[0]), fmt.Sprint(pair[1]))
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// turnLink leads to the turn, subagent or message that a record starts.
func (f frame) turnLink(conversation, record string) string {
	return f.Link("./conversation", "id", conversation, "turn", record) + "#turn-" + url.PathEscape(record)
}
