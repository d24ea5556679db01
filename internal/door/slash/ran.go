package slash

import (
	"context"
	"fmt"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/store"
	"effort/internal/view/explain"
)

// RanAt says in one line what level a conversation's latest turn went out at. It is empty if the router was off.
func RanAt(ctx context.Context, records *store.Store, conversation string) (string, error) {
	first, err := records.LastTurnStart(ctx, conversation)
	if err != nil || first == nil {
		return "", err
	}
	last, err := records.LastRequest(ctx, conversation)
	if err != nil || last == nil || last.Mode == policy.Off || last.Sent == level.Unset {
		return "", err
	}
	line := "ran at " + sentAndWhy(*first)
	if last.Sent != first.Sent {
		line += ", ended at " + sentAndWhy(*last)
	}
	return line, nil
}

func sentAndWhy(rec record.Record) string {
	return fmt.Sprintf("%s (%s)", rec.Sent, explain.Decision(rec, explain.InShell("")).Brief)
}
