package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"effort/internal/store"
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

func totalsSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	scope := "in all conversations"
	if in.OnlyCurrent {
		scope = "in this conversation"
	}
	totals, err := in.Conversations.Store.Totals(ctx, in.filter())
	if err != nil {
		return nil, nil, err
	}
	data := struct {
		Since time.Time `json:"since,omitzero"`
		store.Totals
	}{in.Since, totals}
	if in.Conversations.Empty() {
		return data, labelled("Turns", NothingYet), nil
	}

	if !in.Since.IsZero() {
		scope += " over the last " + span(in.Conversations.Now.Sub(in.Since))
	}
	turns := []string{
		fmt.Sprintf("%s (%s) %s", number(totals.Turns), count(totals.Requests, "request"), scope),
		fmt.Sprintf("%s raised, %s lowered, %s held", number(totals.Raised), number(totals.Lowered), number(totals.Held)),
	}
	if totals.WantedHigher+totals.WantedLower > 0 {
		turns = append(turns, fmt.Sprintf("in shadow mode the router wanted %s higher and %s lower; `effort mode enforce` acts on its picks",
			number(totals.WantedHigher), number(totals.WantedLower)))
	}
	return data, slices.Concat(labelled("Turns", turns...), labelled("Cache",
		count(totals.CacheHits, "hit"),
		fmt.Sprintf("%s after our changes, %s re-cached", count(totals.MissesAfterChange, "miss"), count(totals.RecachedAfterChange, "token")),
		fmt.Sprintf("%s, %s re-cached", count(totals.OtherMisses, "other miss"), count(totals.RecachedOther, "token")),
	)), nil
}
