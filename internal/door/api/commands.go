package api

import (
	"net/http"
	"time"

	"effort/internal/door/slash"
	"effort/internal/skills"
)

// Commands serves /route and its like. Offer it only where every caller is the user's own client.
type Commands struct {
	Runner *slash.Runner
	// Wait returns how long a host should wait for a step. A reload can change it.
	Wait func() time.Duration
}

// Beside returns a handler for the commands and for the server's own routes.
func (c Commands) Beside(s *Server) http.Handler {
	mux := http.NewServeMux()
	s.handle(mux, map[string]handler{
		"POST /v1/conversations/{id}/commands": withBody(c.postCommand),
		"POST /v1/conversations/{id}/routes":   withBody(c.postRoute),
		"POST /v1/conversations/{id}/spawns":   withBody(c.postSpawn),
		"GET /v1/conversations/{id}/view":      c.getView,
	})
	mux.Handle("/", s.Handler())
	return mux
}

func (c Commands) postCommand(_ *Server, r *http.Request, req slash.Request) (any, error) {
	req.Conversation = r.PathValue("id")
	return c.Runner.Run(r.Context(), req), nil
}

func (c Commands) postRoute(_ *Server, r *http.Request, call slash.Call) (any, error) {
	call.Conversation = r.PathValue("id")
	return c.Runner.Route(r.Context(), call), nil
}

type spawnBody struct {
	AgentType string `json:"agent_type"`
}

func (c Commands) postSpawn(_ *Server, r *http.Request, spawn spawnBody) (any, error) {
	model, err := c.Runner.SpawnModel(r.Context(), r.PathValue("id"), spawn.AgentType)
	return map[string]string{"model": model}, err
}

func (c Commands) getView(s *Server, r *http.Request) (any, error) {
	view, err := c.Runner.View(r.Context(), r.PathValue("id"), slash.Turn(r.URL.Query().Get("turn")))
	suggests := skills.Off
	if s.Skills != nil {
		suggests = s.Skills.Settings(r.Context()).Mode
	}
	return struct {
		slash.View
		DeadlineMS int64       `json:"deadline_ms"`
		Skills     skills.Mode `json:"skills"`
	}{view, c.Wait().Milliseconds(), suggests}, err
}
