package slash

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"effort/internal/correction"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/store"
	"effort/internal/view/report"
)

// Correct saves a correction of the conversation's last typed turn and, in enforce mode, sets that level for the next.
func Correct(ctx context.Context, s *store.Store, c report.Conversation, deserved level.Level, now time.Time) (report.Correction, error) {
	start, err := s.LastTypedTurnStart(ctx, c.ID)
	if err != nil {
		return report.Correction{}, err
	}
	if start == nil {
		return report.Correction{}, fmt.Errorf("conversation %s has no typed turn to correct: send it a prompt first", c.Short)
	}
	saved, err := correction.Save(ctx, s, *start, deserved, now)
	if err != nil && !errors.Is(err, store.ErrPending) {
		return report.Correction{}, err
	}
	done := report.Correction{Conversation: c, Label: saved.Labels[0], Acts: c.Mode == policy.Enforce, ID: saved.ID, Lasts: saved.Lasts}
	if !done.Acts {
		return done, err
	}
	return done, s.UpdateControls(ctx, c.ID, func(controls *policy.Controls) {
		controls.Correction = policy.Correction{Level: deserved, At: now}
	})
}

func (r *Runner) wrong(ctx context.Context, req Request, words []string) (string, error) {
	switch {
	case len(words) == 1 && words[0] == "list":
		set, err := correction.List(ctx, r.Store)
		return strings.TrimSpace(report.CorrectionsText(set, r.Prefix+" wrong forget", time.Now())), err
	case len(words) == 2 && words[0] == "forget":
		forgotten, err := correction.Forget(ctx, r.Store, words[1])
		if errors.Is(err, correction.ErrUnknown) {
			err = fmt.Errorf("%w: `%s wrong list` has their ids", err, r.Prefix)
		}
		return strings.TrimSpace(report.ForgottenText(forgotten)), err
	case len(words) != 1:
		return "", fmt.Errorf("name the one level that the last turn deserved, as in `%s wrong high`", r.Prefix)
	}
	deserved, err := level.Parse(words[0])
	if err != nil {
		return "", err
	}
	_, current, err := r.recorded(ctx, req)
	if err != nil {
		return "", err
	}
	if current == nil {
		return "", errors.New("there is no turn to correct yet: send a prompt first")
	}
	f, err := r.forecast(ctx, req)
	if err != nil {
		return "", err
	}
	current.Mode = f.next.Mode
	saved, err := Correct(ctx, r.Store, *current, deserved, time.Now())
	done := fmt.Sprintf("Noted: your last prompt deserved %s.", deserved)
	if saved.Lasts && saved.Acts {
		done += " The same request gets that level from now on."
	}
	if !saved.Acts {
		done += fmt.Sprintf(" Nothing changes yet: corrections act after `%s enforce`.", r.Prefix)
	}
	return r.confirm(ctx, req, done, err)
}
