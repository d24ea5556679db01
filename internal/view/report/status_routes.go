package report

import (
	"context"
	"fmt"

	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/router/policy"
)

// routesSection tells the two kinds of off apart, and shows the route that the user set.
func routesSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	data := struct {
		Enabled bool `json:"enabled"`
		// Controls are what the user has said about the current conversation.
		Controls policy.Controls `json:"controls"`
	}{Enabled: config.Enabled.Get(in.Config)}
	var texts []string
	if !data.Enabled {
		texts = append(texts, fmt.Sprintf("off in the config (enabled = false, from %s); `effort route on` turns it on for one conversation", in.Config.Origin(config.Enabled.Key)))
	}
	if in.Current == nil {
		return data, labelled("Router", texts...), nil
	}

	var err error
	_, data.Controls, err = in.Conversations.Store.Load(ctx, router.Key{Conversation: in.Current.ID})
	switch short := in.Current.Short; {
	case data.Controls.Mode == policy.Off:
		texts = append(texts, fmt.Sprintf("turned off for conversation %s; `effort route on -c %[1]s` resumes", short))
	case !data.Enabled && data.Controls.ModeUnder(in.Config.Policy()) != policy.Off:
		texts = append(texts, fmt.Sprintf("turned on for conversation %s", short))
	}
	if sticky := data.Controls.Sticky; sticky != (policy.Route{}) {
		texts = append(texts, fmt.Sprintf("conversation %s has the route %s; `effort route clear -c %[1]s` drops it", in.Current.Short, sticky))
	}
	return data, labelled("Router", texts...), err
}
