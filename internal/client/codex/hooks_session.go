package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"effort/internal/app"
	"effort/internal/client/codex/habits"
	"effort/internal/config"
	"effort/internal/door/slash"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/view/report"
	"effort/internal/wire/openai"
)

// Codex refuses slash commands that it does not know, so the command is typed as in a shell.
const routePrefix = "effort route"

// The policy's reasons name the command as Claude Code spells it.
var inCodexWords = strings.NewReplacer("your /route", "your route")

var routeLine = regexp.MustCompile(`(?i)^\s*effort[ \t]+route(?:[ \t]+(.*))?\s*$`)

// hookSession talks to the user inside one run of Codex, by answering its hooks.
type hookSession struct {
	app *app.App

	mu sync.Mutex
	// seen holds the conversations that have reached the proxy, and latest is the last of them.
	seen   map[string]bool
	latest string
	// early holds the notices from before the start, and shown all that the user has had.
	early, shown []string
}

func newHookSession(a *app.App) *hookSession { return &hookSession{app: a, seen: map[string]bool{}} }

func (s *hookSession) see(st *step.Step) {
	if st.Loop != step.Main {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen[st.Conversation], s.latest = true, st.Conversation
}

func (s *hookSession) hasSeen(conversation string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen[conversation]
}

func (s *hookSession) resumeArgs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest == "" {
		return nil
	}
	return []string{"resume", s.latest}
}

func (s *hookSession) showLater(notices []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.early = append(s.early, notices...)
}

func (s *hookSession) newNotices() (notices []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, notice := range slices.Concat(s.early, s.app.Notices()) {
		if !slices.Contains(s.shown, notice) {
			s.shown, notices = append(s.shown, notice), append(notices, notice)
		}
	}
	return notices
}

type hookEvent struct {
	Name         string `json:"hook_event_name"`
	Conversation string `json:"session_id"`
	Agent        string `json:"agent_id"`
	Prompt       string `json:"prompt"`
}

// hookAnswer has only fields that Codex shows to the user and keeps from the model.
type hookAnswer struct {
	Message string `json:"systemMessage,omitempty"`
	// Continue is false for a prompt that was a command, and Reply is then its reply.
	Continue bool   `json:"continue"`
	Reply    string `json:"stopReason,omitempty"`
}

func (s *hookSession) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var event hookEvent
	answer := hookAnswer{Continue: true}
	if json.NewDecoder(r.Body).Decode(&event) == nil && event.Agent == "" {
		answer = s.answer(r.Context(), event)
	}
	_ = json.NewEncoder(w).Encode(answer) // A hook that has gone needs no answer.
}

func (s *hookSession) answer(ctx context.Context, event hookEvent) hookAnswer {
	a := s.app
	if typed := routeLine.FindStringSubmatch(habits.OwnWords(event.Prompt)); typed != nil {
		runner := slash.Runner{Router: a.Router, Store: a.Store, Config: a.Config, Reload: a.Reload, Prefix: routePrefix, KeepsModel: true}
		request := slash.Request{Conversation: event.Conversation, Name: "route", Args: typed[1], Provider: openai.Provider.Name}
		reply := inCodexWords.Replace(runner.Run(ctx, request).Text)
		if why := s.whyRouteIsIdle(ctx, event.Conversation); why != "" {
			reply += "\nYour route " + report.Clean(why) + "."
		}
		return hookAnswer{Reply: reply}
	}
	var ran string
	if event.Name == stopEvent {
		ran = s.afterTurn(ctx, event.Conversation)
	}
	var message []string
	for _, line := range append([]string{ran}, s.newNotices()...) {
		if line != "" {
			message = append(message, "effort: "+report.Clean(line))
		}
	}
	return hookAnswer{Continue: true, Message: strings.Join(message, "\n")}
}

// whyRouteIsIdle is empty unless the user has set a level that the conversation's requests cannot carry.
func (s *hookSession) whyRouteIsIdle(ctx context.Context, conversation string) string {
	o, err := s.app.Router.Outlook(ctx, step.Step{Conversation: conversation, Kind: step.Prompt})
	if err != nil || !o.Known || o.Mode == policy.Off || o.Controls.Sticky.Level == level.Unset || o.Choice.Level != level.Unset {
		return ""
	}
	return fmt.Sprintf("does nothing, because Codex sends %s no effort level: %s", o.Model, habits.Habits.LevelFix)
}

// afterTurn says what the turn ran at, or once that it went round the proxy.
func (s *hookSession) afterTurn(ctx context.Context, conversation string) string {
	cfg := s.app.Config()
	if !s.hasSeen(conversation) {
		bypassed := router.Unrouted{
			Conversation: conversation, Client: "codex", Cause: "Codex sent its requests past effort",
			Fix: "look for a base URL or model_provider that a managed configuration, the editor or the app sets",
		}
		if config.Mode.Get(cfg) == policy.Enforce && s.app.Router.NoteUnrouted(ctx, bypassed) {
			return bypassed.Notice()
		}
		return ""
	}
	if why := s.whyRouteIsIdle(ctx, conversation); why != "" {
		return "your route " + why
	}
	if !config.StatusLine.Get(cfg) {
		return ""
	}
	line, err := slash.RanAt(ctx, s.app.Store, conversation)
	if err != nil {
		s.app.Log.Warn("read the last turn", "error", err)
	}
	return inCodexWords.Replace(line)
}
