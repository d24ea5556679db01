package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"effort/internal/config"
	"effort/internal/router/policy"
	"effort/internal/store"
	"effort/internal/view/explain"
)

const recentConversations = 5

type listedConversation struct {
	Conversation
	Current bool `json:"current"`
}

func conversationsSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	var recent []Conversation
	if !in.OnlyCurrent {
		var err error
		if recent, err = in.Conversations.Recent(ctx, recentConversations); err != nil {
			return nil, nil, err
		}
	}
	isCurrent := func(c Conversation) bool { return in.Current != nil && c.ID == in.Current.ID }
	if in.Current != nil && !slices.ContainsFunc(recent, isCurrent) {
		recent = append(recent, *in.Current)
	}
	listed, texts := []listedConversation{}, []string{}
	for _, c := range recent {
		text := c.withState()
		if isCurrent(c) && len(recent) > 1 {
			text += " (current)"
		}
		listed, texts = append(listed, listedConversation{c, isCurrent(c)}), append(texts, text)
	}
	return listed, labelled("Conversations", texts...), nil
}

type periodTotals struct {
	Since time.Time `json:"since,omitzero"`
	store.Totals
}

func totalsSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	t, err := in.Conversations.Store.Totals(ctx, in.filter())
	if err != nil {
		return nil, nil, err
	}
	var lines []Line
	if t.Requests > 0 {
		lines = labelled("Cache", cachePhrase(t.CacheHits, t.MissesAfterChange+t.OtherMisses, t.MissesAfterChange, t.RecachedAfterChange+t.RecachedOther))
	}
	return periodTotals{in.Since, t}, lines, nil
}

func (t periodTotals) answer(in StatusInput) []string {
	if in.Conversations.Empty() {
		return []string{NothingYet}
	}
	var scope string
	if in.OnlyCurrent {
		scope = " in this conversation"
	}
	if !t.Since.IsZero() {
		scope += " in the last " + span(in.Conversations.Now.Sub(t.Since))
	}
	if t.Turns == 0 {
		return []string{fmt.Sprintf("No turns%s. `effort log` lists the latest requests.", scope)}
	}
	turns := explain.Turns{Raised: t.Raised, Lowered: t.Lowered, Held: t.Held, WantedHigher: t.WantedHigher, WantedLower: t.WantedLower}
	advice := "`effort why` explains the last turn, and `effort report` says whether routing pays."
	if t.WantedHigher+t.WantedLower > 0 && config.Mode.Get(in.Config) != policy.Enforce && (in.Current == nil || in.Current.Mode != policy.Enforce) {
		advice = "To have picks sent, use `effort mode enforce`."
	}
	return []string{fmt.Sprintf("%s%s: %s.", count(t.Turns, "turn"), scope, turns.Changes()), turns.Missed(), advice}
}
