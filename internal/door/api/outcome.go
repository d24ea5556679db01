package api

import (
	"context"
	"fmt"
	"net/http"

	"effort/internal/router/level"
	"effort/internal/router/record"
	"effort/internal/router/step"
)

// Receipt is what to show once a request has gone out.
type Receipt struct {
	Level level.Level `json:"level"`
	Note  string      `json:"note"`
}

// postOutcome is idempotent: a second outcome for a step changes nothing.
func (s *Server) postOutcome(r *http.Request, outcome step.Outcome) (any, error) {
	if u := outcome.Usage; min(u.Input, u.CacheWrite, u.CacheWriteLong, u.CacheRead, u.Output, u.Reasoning, outcome.CacheSeconds, outcome.Bytes) < 0 {
		return nil, invalid("a count is negative; leave out what is not known")
	}
	outcome.Usage = outcome.Usage.OnTier(outcome.Usage.Tier)
	rec, err := s.find(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	rec = s.Router.Finish(r.Context(), rec, outcome)
	s.open.Add(rec.ID, rec)
	s.flush(r.Context(), false)
	return Receipt{Level: rec.Sent, Note: noteOf(rec)}, nil
}

func (s *Server) find(ctx context.Context, id string) (record.Record, error) {
	rec, found := s.open.Get(id)
	if !found && s.Find != nil {
		var err error
		if rec, found, err = s.Find(ctx, id); err != nil {
			return rec, fmt.Errorf("find the step: %w", err)
		}
	}
	if !found {
		return rec, refuse(http.StatusNotFound, "unknown_step", "no step has the id %.60q; use the id that POST /v1/steps returned", id)
	}
	return rec, nil
}
