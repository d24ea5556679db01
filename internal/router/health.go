package router

import (
	"context"
	"fmt"
	"time"

	"effort/internal/classify"
)

const (
	// HealthPrefix starts the names of the notes that hold a Health. The rest is the service's name.
	HealthPrefix = "health/"

	failuresBeforePause = 3
	pauseLasts          = 5 * time.Minute
)

// Health is how a classifier service has fared. Every process that uses the service shares it.
type Health struct {
	// At is when it was last asked, and Failure what went wrong then, if anything.
	At      time.Time         `json:"at"`
	Failure *classify.Failure `json:"failure,omitempty"`
	// Failures counts those in a row.
	Failures    int       `json:"failures"`
	PausedUntil time.Time `json:"paused_until,omitzero"`
}

func (r *Router) health(ctx context.Context, service classify.Service) Health {
	return readNote[Health](ctx, r, HealthPrefix+service.Name(), r.now())
}

// Paused returns the failure to report while the service is being left alone, or nil.
func (r *Router) Paused(ctx context.Context, service classify.Service) *classify.Failure {
	health := r.health(ctx, service)
	if !health.PausedUntil.After(r.now()) {
		return nil
	}
	return &classify.Failure{Brief: "paused", Local: true, Advice: fmt.Sprintf(
		"The classifier failed %d times in a row, so it is left alone for %.0f minutes. `effort status` has the cause.",
		failuresBeforePause, pauseLasts.Minutes())}
}

// noteHealth records the result of asking the service.
func (r *Router) noteHealth(ctx context.Context, service classify.Service, failure *classify.Failure) {
	ctx = context.WithoutCancel(ctx)
	r.healthLock.Lock()
	defer r.healthLock.Unlock()
	health := r.health(ctx, service)
	health.At, health.Failure = r.now(), failure
	switch {
	case failure == nil:
		health.Failures, health.PausedUntil = 0, time.Time{}
	case !failure.Local:
		if health.Failures++; health.Failures >= failuresBeforePause {
			health.PausedUntil = health.At.Add(pauseLasts)
		}
	}
	r.Store.SaveNote(ctx, HealthPrefix+service.Name(), health, health.At.Add(memoryLasts))
}
