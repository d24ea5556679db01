package report

import (
	"context"
	"fmt"

	"effort/internal/wire"
)

func init() { addSection(section{"pauses", 65, pausesSection}) }

func pausesSection(ctx context.Context, in StatusInput) (any, []Line, error) {
	pauses, texts := []wire.Pause{}, []string{}
	err := eachNote(ctx, in.Conversations.Store, wire.PausePrefix, in.Conversations.Now, func(_ string, pause wire.Pause) {
		pauses = append(pauses, pause)
		texts = append(texts, fmt.Sprintf("the provider refused our %s edit on %s, so the proxy makes none for another %s",
			pause.Kind, pause.Model, span(pause.Until.Sub(in.Conversations.Now))))
	})
	return pauses, labelled("Paused", texts...), err
}
