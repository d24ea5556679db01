package router

import (
	"cmp"
	"time"

	"effort/internal/classify"
	"effort/internal/router/policy"
)

// LongestWait is the most that one decision waits for a classifier service. It is zero without one.
func (s Settings) LongestWait() time.Duration {
	service, remote := s.Classifier.(classify.Service)
	switch {
	case !remote:
		return 0
	case s.Policy.Steps == policy.Checkpoint:
		return service.Timeout() + readingAttempts*s.readingWait()
	default:
		return service.Timeout()
	}
}

func (s Settings) readingWait() time.Duration { return cmp.Or(s.ReadingWait, defaultReadingWait) }
