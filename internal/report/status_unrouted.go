package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"effort/internal/router"
	"effort/internal/store"
)

func init() { addSection(section{"unrouted", 45, unroutedSection}) }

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
}

// Text leaves the fix out.
func (c UnroutedCause) Text(now time.Time) string {
	return fmt.Sprintf("%s of %s went unrouted, the last %s, because %s", count(c.Conversations, "conversation"), c.Client, ago(c.Last, now), c.Cause)
}

// CountUnrouted reads the filter's Since and Conversation.
func CountUnrouted(ctx context.Context, s *store.Store, filter store.Filter, now time.Time) (Unrouted, error) {
	causes, conversations := []UnroutedCause{}, map[string]bool{}
	err := eachNote(ctx, s, router.UnroutedPrefix, now, func(name string, u router.Unrouted) {
		if u.Time.Before(filter.Since) || filter.Conversation != "" && filter.Conversation != u.Conversation {
			return
		}
		conversations[cmp.Or(u.Conversation, name)] = true
		i := slices.IndexFunc(causes, func(c UnroutedCause) bool { return c.Client == u.Client && c.Cause == u.Cause })
		if i < 0 {
			i, causes = len(causes), append(causes, UnroutedCause{Client: u.Client, Cause: u.Cause})
		}
		if causes[i].Conversations++; u.Time.After(causes[i].Last) {
			causes[i].Last, causes[i].Fix = u.Time, u.Fix
		}
	})
	slices.SortStableFunc(causes, func(a, b UnroutedCause) int { return cmp.Compare(b.Conversations, a.Conversations) })
	return Unrouted{len(conversations), causes}, err
}

func unroutedSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	filter := store.Filter{Since: in.Since}
	if in.OnlyCurrent {
		filter.Conversation = in.Current.ID
	}
	unrouted, err := CountUnrouted(ctx, in.Conversations.Store, filter, in.Conversations.Now)
	var texts []string
	for _, cause := range unrouted.Causes {
		texts = append(texts, cause.Text(in.Conversations.Now), "  Fix: "+cause.Fix)
	}
	return unrouted, labelled("Not routed", texts...), err
}
