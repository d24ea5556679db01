package api

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/support/spelling"
	"effort/internal/view/explain"
)

// Answer is the decision on a step.
type Answer struct {
	// ID names the step in the path of its outcome.
	ID string `json:"id"`
	// Level is the one to send. It is empty for a request that carries no effort.
	Level level.Level `json:"level"`
	// Model is the one to send the request to. It is the step's own unless the step had wire.switches_model.
	Model string `json:"model"`
	// Lease counts the generations, this one included, that the level holds for unless a tool fails or new
	// input comes. It is above 1 only with checkpoints.
	Lease    int            `json:"lease"`
	Wanted   level.Level    `json:"wanted"`
	Delivery shift.Delivery `json:"delivery"`
	Reason   string         `json:"reason"`
	// Note is the short reason to show beside the level. A plain pick has none.
	Note string `json:"note"`
	// WaitMidTurn says that the answer to a later step with no new input could change the level. When it is
	// false, the host repeats Level, and posts such steps with wire.fixed and without waiting.
	WaitMidTurn bool `json:"wait_mid_turn"`
	// Notice is for the user, never for the model.
	Notice string `json:"notice,omitempty"`
}

// stepBody is a step, and what the server can complete it with.
type stepBody struct {
	step.Step
	// SavedDefault says that the client's settings name no level, so the model's default stands for SavedLevel.
	SavedDefault bool `json:"saved_default"`
}

func (s *Server) postStep(r *http.Request, body stepBody) (any, error) {
	st := body.Step
	client := s.Clients.Named(st.Client)
	client.Complete(&st)
	if err := check(st); err != nil {
		return nil, err
	}
	if err := checkSeat(st, s.Router.Settings().Policy); err != nil {
		return nil, err
	}
	model := s.Router.Settings().Catalog.Lookup(st.Model, time.Now())
	if body.SavedDefault {
		st.SavedLevel = st.SavedLevel.Or(model.DefaultIn(st.Client))
	}
	if s.Annotate != nil {
		s.Annotate(&st)
	}
	ctx := r.Context()
	switch {
	case st.Wire.InBand != nil:
		// A request has shown how the client sends its level.
	case model.Clients[st.Client].TopLevel:
		st.Wire.InBand = new(false)
	case model.InBandAssumed && client.InBandIfKnown && !s.Router.SeenInBand(ctx, st):
		// It sends its level in-band only to the models that it knows.
		st.Wire.InBand = new(false)
	}

	decision := s.Router.Decide(ctx, st)
	rec := decision.Record
	s.open.Add(rec.ID, rec)
	s.flush(ctx, decision.Urgent)
	answer := Answer{
		ID:          rec.ID,
		Level:       decision.Plan.Level,
		Model:       rec.Model,
		Lease:       decision.Lease,
		Notice:      decision.Notice,
		Wanted:      rec.Wanted,
		Delivery:    rec.Delivery,
		Reason:      rec.Reason,
		Note:        noteOf(rec),
		WaitMidTurn: decision.ActsMidTurn,
	}
	if s.Notice != nil && rec.StartsTurn() {
		answer.Notice = strings.TrimSpace(answer.Notice + " " + s.Notice(ctx, rec))
	}
	return answer, nil
}

func noteOf(rec record.Record) string { return explain.Decision(rec, explain.InShell("")).Note }

// maxName bounds the fields that become keys in the store.
const maxName = 256

func check(st step.Step) error {
	switch {
	case st.Conversation == "":
		return invalid("conversation is missing; give every step of a conversation the same id")
	case st.Model == "":
		return invalid("model is missing; give the name that the request carries")
	case max(len(st.Conversation), len(st.Parent), len(st.Agent), len(st.Account), len(st.Model)) > maxName:
		return invalid("keep conversation, parent, agent, account and model within %d bytes each", maxName)
	case !slices.Contains([]step.Kind{step.Prompt, step.Notification, step.Continuation, step.Unknown}, st.Kind):
		return invalid("unknown kind %.40q; use prompt, notification, continuation or unknown", st.Kind)
	case !slices.Contains([]step.Loop{"", step.Main, step.Subagent, step.Side}, st.Loop):
		return invalid("unknown loop %.40q; use main, subagent or side", st.Loop)
	case st.Loop == step.Subagent && st.Agent == "":
		return invalid("agent is missing; give every step of a subagent the same id")
	}
	for _, tool := range st.Tools {
		if !slices.Contains([]step.Result{step.OK, step.Failed, step.Excused, step.Unclear}, tool.Result) {
			return invalid("unknown tool result %.40q; use ok, failed, excused or unknown", tool.Result)
		}
	}
	return nil
}

func checkSeat(st step.Step, settings policy.Settings) error {
	if _, seated := settings.SeatOf(st); seated || strings.TrimSpace(st.Seat) == "" {
		return nil
	}
	var names []string
	for _, seat := range settings.Seats {
		names = append(names, seat.Name)
	}
	return refuse(http.StatusBadRequest, "unknown_seat", "unknown seat %.40q; use %s, or add it to the config", st.Seat, spelling.Or(names))
}
