package app

import (
	"slices"
	"sync"
	"time"
)

// ownWork is what a host allows a decision beyond the wait for a classifier service.
const ownWork = 1500 * time.Millisecond

// DecisionWait is how long a host should wait for a decision before it goes on at the level in force.
func (a *App) DecisionWait() time.Duration { return a.Settings().LongestWait() + ownWork }

// maxNotices bounds what a long-lived server keeps.
const maxNotices = 16

type notices struct {
	mu    sync.Mutex
	texts []string
}

// notify takes no conversation for a notice that is about none.
func (a *App) notify(conversation, text string) {
	log := a.Log
	if conversation != "" {
		log = log.With("conversation", conversation)
	}
	log.Warn(text)
	a.notices.mu.Lock()
	defer a.notices.mu.Unlock()
	if len(a.notices.texts) < maxNotices && !slices.Contains(a.notices.texts, text) {
		a.notices.texts = append(a.notices.texts, text)
	}
}

// Notices returns what the router has had to tell the user so far, each once.
func (a *App) Notices() []string {
	a.notices.mu.Lock()
	defer a.notices.mu.Unlock()
	return slices.Clone(a.notices.texts)
}
