package api

import (
	"net/http"

	"effort/internal/command"
)

func init() {
	routes["POST /v1/conversations/{id}/commands"] = withCommands((*Server).postCommand)
	routes["POST /v1/conversations/{id}/routes"] = withCommands((*Server).postRoute)
	routes["POST /v1/conversations/{id}/spawns"] = withCommands((*Server).postSpawn)
	routes["GET /v1/conversations/{id}/view"] = withCommands((*Server).getView)
}

func withCommands(handle handler) handler {
	return func(s *Server, r *http.Request) (any, error) {
		if s.Commands == nil {
			return nil, refuse(http.StatusNotFound, "unknown_route", "this server takes no commands; use `effort route`")
		}
		return handle(s, r)
	}
}

func (s *Server) postCommand(r *http.Request) (any, error) {
	req := command.Request{Conversation: r.PathValue("id")}
	if err := decode(r, &req); err != nil {
		return nil, err
	}
	return s.Commands.Run(r.Context(), req), nil
}

func (s *Server) postRoute(r *http.Request) (any, error) {
	call := command.Call{Conversation: r.PathValue("id")}
	if err := decode(r, &call); err != nil {
		return nil, err
	}
	return s.Commands.Route(r.Context(), call), nil
}

func (s *Server) postSpawn(r *http.Request) (any, error) {
	var spawn struct {
		AgentType string `json:"agent_type"`
	}
	if err := decode(r, &spawn); err != nil {
		return nil, err
	}
	model, err := s.Commands.SpawnModel(r.Context(), r.PathValue("id"), spawn.AgentType)
	return map[string]string{"model": model}, err
}

func (s *Server) getView(r *http.Request) (any, error) {
	view, err := s.Commands.View(r.Context(), r.PathValue("id"), command.Turn(r.URL.Query().Get("turn")))
	answer := struct {
		command.View
		// DeadlineMS is how long to wait for a step. A reload can change it.
		DeadlineMS int64 `json:"deadline_ms,omitempty"`
	}{View: view}
	if s.HostWait != nil {
		answer.DeadlineMS = s.HostWait().Milliseconds()
	}
	return answer, err
}
