package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/store"
)

// Unrouted counts the conversations in enforce mode that could not be routed.
type Unrouted struct {
	Conversations int `json:"conversations"`
	// Causes has the commonest first. A conversation can have several.
	Causes []UnroutedCause `json:"causes"`
}

// UnroutedCause is one reason, in one client.
type UnroutedCause struct {
	Client        string    `json:"client"`
	Cause         string    `json:"cause"`
	Fix           string    `json:"fix"`
	Conversations int       `json:"conversations"`
	Last          time.Time `json:"last"`
	// Only is the one level that a pick could have, where a route could still move the conversation.
	Only level.Level `json:"only,omitzero"`
}

// Text leaves the fix out.
func (c UnroutedCause) Text(now time.Time) string {
	what := "went unrouted"
	if c.Only != level.Unset {
		what = "could get no pick but " + c.Only.String()
	}
	where := "of " + c.Client
	if c.Client == "proxy" {
		where = "through the proxy"
	}
	return fmt.Sprintf("%s %s %s, the last %s, because %s", count(c.Conversations, "conversation"), where, what, ago(c.Last, now), c.Cause)
}

// Commonest returns the causes that are worth the room on a screen, and a count of the rest, if there are any.
func (u Unrouted) Commonest() (causes []UnroutedCause, rest string) {
	const most = 3
	if len(u.Causes) <= most {
		return u.Causes, ""
	}
	return u.Causes[:most], count(len(u.Causes)-most, "more cause")
}

// CountUnrouted reads the filter's Since and Conversation.
func CountUnrouted(ctx context.Context, s *store.Store, filter store.Filter, now time.Time) (Unrouted, error) {
	causes, conversations := []UnroutedCause{}, map[string]bool{}
	err := eachNote(ctx, s, router.UnroutedPrefix, now, func(name string, u router.Unrouted) {
		if u.Time.Before(filter.Since) || filter.Conversation != "" && filter.Conversation != u.Conversation {
			return
		}
		conversations[cmp.Or(u.Conversation, name)] = true
		i := slices.IndexFunc(causes, func(c UnroutedCause) bool { return c.Client == u.Client && c.Cause == u.Cause && c.Only == u.Only })
		if i < 0 {
			i, causes = len(causes), append(causes, UnroutedCause{Client: u.Client, Cause: u.Cause, Only: u.Only})
		}
		if causes[i].Conversations++; u.Time.After(causes[i].Last) {
			causes[i].Last, causes[i].Fix = u.Time, u.Fix
		}
	})
	slices.SortStableFunc(causes, func(a, b UnroutedCause) int {
		return cmp.Or(cmp.Compare(b.Conversations, a.Conversations), b.Last.Compare(a.Last))
	})
	return Unrouted{len(conversations), causes}, err
}

func unroutedSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	unrouted, err := CountUnrouted(ctx, in.Conversations.Store, in.filter(), in.Conversations.Now)
	var texts []string
	causes, rest := unrouted.Commonest()
	for _, cause := range causes {
		texts = append(texts, cause.Text(in.Conversations.Now), "  Fix: "+cause.Fix)
	}
	if rest != "" {
		texts = append(texts, "and "+rest+" in --json")
	}
	return unrouted, labelled("Not routed", texts...), err
}
