package app

import (
	"slices"
	"sync"

	"effort/internal/config"
	"effort/internal/router/policy"
)

// mostProjects bounds what a long-lived server remembers.
const mostProjects = 4096

// projects holds each conversation's folder and the policy there. A project's file is read as a conversation
// enters the folder and on a reload, so an agent that edits it does not change its own level.
type projects struct {
	mu             sync.Mutex
	byConversation map[string]project
}

type project struct {
	dir string
	// base is the config in force that policy was worked out from.
	base   *config.Config
	policy policy.Settings
}

// policyIn takes an empty dir for the conversation's last.
func (a *App) policyIn(conversation, dir string) policy.Settings {
	current := a.inForce()
	a.projects.mu.Lock()
	p := a.projects.byConversation[conversation]
	a.projects.mu.Unlock()
	if dir == "" {
		dir = p.dir
	}
	switch {
	case dir == "":
		return current.settings.Policy
	case dir == p.dir && p.base == current.config:
		return p.policy
	}
	cfg, err := current.config.In(dir)
	if err != nil {
		a.notify(conversation, "the project's policy is ignored: "+err.Error())
		return current.settings.Policy
	}
	for _, warning := range cfg.Warnings {
		if !slices.Contains(current.config.Warnings, warning) {
			a.notify(conversation, warning)
		}
	}
	p = project{dir, current.config, cfg.Policy()}
	a.projects.mu.Lock()
	defer a.projects.mu.Unlock()
	if a.projects.byConversation == nil || len(a.projects.byConversation) >= mostProjects {
		a.projects.byConversation = map[string]project{}
	}
	a.projects.byConversation[conversation] = p
	return p.policy
}
