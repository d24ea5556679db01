package slash

import (
	"context"
	"fmt"
	"time"

	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/view/explain"
	"effort/internal/view/report"
)

const noTurnYet = "No turn is recorded in this conversation yet."

func (r *Runner) show(ctx context.Context, req Request) (string, error) {
	state, err := r.state(ctx, req)
	return lines(state, fmt.Sprintf("`%s why` explains the last turn, `%[1]s high` sets a level, and `%[1]s help` lists the rest.", r.Prefix)), err
}

func (r *Runner) state(ctx context.Context, req Request) (string, error) {
	f, err := r.forecast(ctx, req)
	if err != nil {
		return "", err
	}
	var sticky, minimum string
	if route := f.next.Controls.Sticky; route != (policy.Route{}) {
		sticky = fmt.Sprintf("Route: %s, until `%s clear`.", route, r.Prefix)
	}
	if f := minimumInForce(f.current()); f.Level() != level.Unset {
		minimum = fmt.Sprintf("Minimum: %s, from %s.", f.Level(), minimumSource(f))
	}
	return lines(f.describe(), sticky, minimum, f.mode()), nil
}

func (r *Runner) status(ctx context.Context, req Request) (string, error) {
	state, err := r.state(ctx, req)
	if err != nil {
		return "", err
	}
	all, current, err := r.recorded(ctx, req)
	if err != nil {
		return "", err
	}
	status := report.BuildStatus(ctx, report.StatusInput{
		Config: r.Config(), Classifier: config.Classifier.Get(r.Config()), Conversations: all, Current: current, OnlyCurrent: current != nil,
	})
	return state + "\n\n" + status.Text(), nil
}

func (r *Runner) why(ctx context.Context, req Request) (string, error) {
	_, current, err := r.recorded(ctx, req)
	if err != nil || current == nil {
		return noTurnYet, err
	}
	turn, err := report.LastTurn(ctx, r.Store, *current)
	if err != nil || turn == nil {
		return noTurnYet, err
	}
	return turn.Text(explain.InClient(r.Prefix), false), nil
}

// recorded returns the request's conversation among the others. It is nil until it has made a request.
func (r *Runner) recorded(ctx context.Context, req Request) (*report.Conversations, *report.Conversation, error) {
	all, err := report.LoadConversations(ctx, r.Store, time.Now())
	if err != nil {
		return nil, nil, err
	}
	if last, err := r.Store.LastRequest(ctx, req.Conversation); err != nil || last == nil {
		return all, nil, err
	}
	current, err := all.Find(ctx, req.Conversation)
	return all, &current, err
}
