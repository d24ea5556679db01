package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"effort/internal/store"
	"effort/internal/view/explain"
)

const conversationsPerPage = 25

type conversations struct {
	frame
	Search store.Search
	// From and To are dates. Either takes the period's place.
	From, To string
	Choices  store.Choices
	// Narrowed says that more than the period selects.
	Narrowed bool

	Conversations []listed
	Matches       int
	Page, Pages   int
	Newer, Older  string
}

// listed is a conversation in a list.
type listed struct {
	store.Summary
	Link string
	Now  time.Time
	// Failed says that the provider refused its latest request.
	Failed bool
}

// list links to the turn that a search found, or else to the latest turns.
func (f frame) list(found []store.Summary, searched bool) []listed {
	all := make([]listed, len(found))
	for i, c := range found {
		all[i] = listed{Summary: c, Link: f.Link("./conversation", "id", c.ID), Now: f.Now}
		if searched && c.Opening != nil {
			all[i].Link = f.turnLink(c.ID, c.Opening.ID)
		}
		all[i].Failed = c.Last != nil && explain.Decision(*c.Last, explain.Commands{}).Failure != ""
	}
	return all
}

func (d *Dashboard) conversations(r *http.Request, f frame) (any, error) {
	f.Title = "Conversations"
	page := conversations{frame: f, From: f.query.Get("from"), To: f.query.Get("to")}
	if err := page.readSearch(); err != nil {
		return nil, problem{http.StatusBadRequest, err}
	}
	found, matches, err := d.Store.Search(r.Context(), page.Search)
	if errors.Is(err, store.ErrTooManyWords) {
		err = problem{http.StatusBadRequest, err}
	}
	if err == nil {
		page.Choices, err = d.Store.Choices(r.Context())
	}
	if err != nil {
		return nil, err
	}
	// The form must show what selects, even a value that the store no longer has.
	for choices, chosen := range map[*[]string]string{&page.Choices.Models: page.Search.Model, &page.Choices.Clients: page.Search.Client, &page.Choices.Dirs: page.Search.Dir} {
		if chosen != "" && !slices.Contains(*choices, chosen) {
			*choices = append(*choices, chosen)
		}
	}
	page.Conversations, page.Matches = f.list(found, page.Search.Text != ""), matches
	if page.Pages = (matches + conversationsPerPage - 1) / conversationsPerPage; page.Page < page.Pages {
		page.Older = f.With("page", page.Page+1)
	}
	switch {
	case page.Page > 1 && matches == 0:
		// The page before may be past the last too.
		page.Newer = f.With("page", "")
	case page.Page > 1:
		page.Newer = f.With("page", page.Page-1)
	}
	return page, nil
}

func (c *conversations) readSearch() error {
	number, err := strconv.ParseUint(cmp.Or(c.query.Get("page"), "1"), 10, 24)
	if c.Page = int(number); err != nil || c.Page == 0 {
		return fmt.Errorf("there is no page %.20q: pages count from 1", c.query.Get("page"))
	}
	c.Search = store.Search{Text: c.query.Get("q"), Model: c.query.Get("model"), Client: c.query.Get("client"), Dir: c.query.Get("project")}
	c.Narrowed = c.Search != store.Search{} || c.From+c.To != ""
	c.Search.Skip, c.Search.Limit = (c.Page-1)*conversationsPerPage, conversationsPerPage
	if c.From+c.To == "" {
		c.Search.Since = c.since
		return nil
	}
	var failed [2]error
	c.Search.Since, failed[0] = c.midnight(c.From, 0)
	c.Search.Until, failed[1] = c.midnight(c.To, 1)
	return cmp.Or(failed[:]...)
}

// midnight returns the start of the day that is some days after a date. No date gives the zero time.
func (f frame) midnight(date string, days int) (time.Time, error) {
	if date == "" {
		return time.Time{}, nil
	}
	t, err := time.ParseInLocation(time.DateOnly, date, f.Now.Location())
	if err != nil {
		return t, fmt.Errorf("cannot read %.40q as a date: write it like %s", date, f.Now.Format(time.DateOnly))
	}
	return t.AddDate(0, 0, days), nil
}
