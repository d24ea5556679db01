package api

import (
	"net/http"
	"path/filepath"

	"effort/internal/client/habit"
	"effort/internal/skills"
	"effort/internal/skills/skilllog"
)

// SkillText is text for the model: a hint, which may be empty, or a listing.
type SkillText struct {
	Text string `json:"text"`
}

func withSkills(handle handler) handler {
	return func(s *Server, r *http.Request) (any, error) {
		if s.Skills == nil {
			return nil, refuse(http.StatusNotFound, "unknown_route", "skills are read only for a client's private socket; use `effort skills suggest`")
		}
		return handle(s, r)
	}
}

func (s *Server) postSkillPrompt(r *http.Request, prompt skills.Prompt) (any, error) {
	if err := checkSkillScope(prompt.Conversation, prompt.Dir); err != nil {
		return nil, err
	}
	prompt.Text = s.Clients.OwnWords(habit.Messages, prompt.Text)
	return SkillText{s.Skills.Hint(r.Context(), prompt)}, nil
}

func (s *Server) postSkillCall(r *http.Request, call skilllog.Call) (any, error) {
	if err := checkSkillScope(call.Conversation, call.Dir); err != nil {
		return nil, err
	}
	s.Skills.Called(r.Context(), call)
	return struct{}{}, nil
}

func (s *Server) postSkillListing(r *http.Request, listing skills.ListingRequest) (any, error) {
	if err := checkSkillScope(listing.Conversation, listing.Dir); err != nil {
		return nil, err
	}
	text, err := s.Skills.List(r.Context(), listing)
	return SkillText{text}, err
}

func checkSkillScope(conversation, dir string) error {
	if conversation == "" || len(conversation) > maxName || dir != "" && !filepath.IsAbs(dir) {
		return invalid("give conversation, within %d bytes, and dir as an absolute path", maxName)
	}
	return nil
}
