package api

import (
	"fmt"
	"net/http"

	"effort/internal/router"
	"effort/internal/router/level"
)

// Conversation is what a host needs in order to take a conversation up again.
type Conversation struct {
	// InForce is nil until the main loop has made a request that carried an effort.
	InForce *InForce `json:"in_force,omitempty"`
}

// InForce describes the main loop's latest request.
type InForce struct {
	Model       string      `json:"model"`
	ClientLevel level.Level `json:"client_level"`
	// Level is the one that the host was told to send, and Sent the one that went out. They differ under a cap.
	Level  level.Level `json:"level"`
	Sent   level.Level `json:"sent"`
	InBand *bool       `json:"in_band,omitempty"`
}

func (s *Server) getConversation(r *http.Request) (any, error) {
	state, _, err := s.Router.Store.Load(r.Context(), router.Key{Conversation: r.PathValue("id")})
	if err != nil {
		return nil, fmt.Errorf("load the conversation: %w", err)
	}
	if state.Ledger.Level == level.Unset {
		return Conversation{}, nil
	}
	return Conversation{&InForce{
		Model:       state.Ledger.Model,
		ClientLevel: state.Last.Shape.ClientLevel,
		Level:       state.Ledger.Level,
		Sent:        state.Policy.Turn.Sent.Or(state.Ledger.Level),
		InBand:      state.InBand,
	}}, nil
}
