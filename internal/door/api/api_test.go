package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"effort/internal/catalog"
	"effort/internal/classify/embedded"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/testkit/habitstest"
)

type oneModel struct{}

func (oneModel) Lookup(id string, _ time.Time) catalog.Model {
	return catalog.Model{ID: id, Known: true, Levels: []level.Level{level.Low, level.Medium, level.High, level.XHigh, level.Max}, Default: level.Medium, InBand: catalog.WithInput}
}

func newServer() *Server {
	settings := router.Settings{
		Policy:     policy.Settings{Mode: policy.Enforce, Goal: policy.Balanced},
		Catalog:    oneModel{},
		Classifier: embedded.New(),
	}
	return &Server{Clients: habitstest.All, Router: &router.Router{Store: &router.Memory{}, Settings: func() router.Settings { return settings }}}
}

func post(s *Server, path, body string) (int, gjson.Result) {
	request := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	response := httptest.NewRecorder()
	s.Handler().ServeHTTP(response, request)
	return response.Code, gjson.Parse(response.Body.String())
}

func stepWith(fields string) string {
	return `{"conversation":"c","model":"m","kind":"prompt","client_level":"medium",` + fields + `}`
}

var cued = stepWith(`"text":"think hard about it"`)

func expect(t *testing.T, got gjson.Result, fields, want string) {
	t.Helper()
	if picked := got.Get("[" + fields + "]").Raw; picked != want {
		t.Errorf("%s are %s, want %s, in %s", fields, picked, want, got.Raw)
	}
}

func TestOutcomeReportsTheLevelThatWentOut(t *testing.T) {
	s := newServer()
	_, answer := post(s, "/v1/steps", cued)
	expect(t, answer, "level,wanted,delivery,note,wait_mid_turn", `["xhigh","xhigh","in-band","you asked to think hard",false]`)

	path := "/v1/steps/" + answer.Get("id").Str + "/outcome"
	_, receipt := post(s, path, `{"sent":"high"}`)
	expect(t, receipt, "level,note", `["high","wanted xhigh, but the client sent high"]`)
	_, again := post(s, path, `{"sent":"low"}`)
	expect(t, again, "level", `["high"]`)
}

func TestModelDefaultStandsForAnUnsavedLevel(t *testing.T) {
	_, answer := post(newServer(), "/v1/steps", stepWith(`"client_level":"high","saved_default":true`))
	expect(t, answer, "level,note", `["high","set by hand"]`)
}

func TestOutcomeOfAnotherProcessesStepComesFromTheStore(t *testing.T) {
	s := newServer()
	s.Find = func(_ context.Context, id string) (record.Record, bool, error) {
		if id == "broken" {
			return record.Record{}, false, errors.New("disk on fire")
		}
		return record.Record{ID: id, Sent: level.Low}, id == "stored", nil
	}
	_, receipt := post(s, "/v1/steps/stored/outcome", `{}`)
	expect(t, receipt, "level", `["low"]`)
	_, missing := post(s, "/v1/steps/other/outcome", `{}`)
	expect(t, missing, "error.code", `["unknown_step"]`)
	_, broken := post(s, "/v1/steps/broken/outcome", `{}`)
	expect(t, broken, "error.code", `["internal"]`)
}

func TestOnlyATurnsStartIsFlushedAndCarriesANotice(t *testing.T) {
	s, flushes := newServer(), 0
	s.Flush = func(context.Context) error { flushes++; return errors.New("disk full") }
	s.Notice = func(context.Context, record.Record) string { return "hello" }
	_, first := post(s, "/v1/steps", cued)
	_, later := post(s, "/v1/steps", stepWith(`"kind":"continuation"`))
	expect(t, first, "level,notice", `["xhigh","hello"]`)
	expect(t, later, "level,notice", `["xhigh"]`)
	if flushes != 1 {
		t.Errorf("flushed %d times, want 1", flushes)
	}
}

func TestBadRequestsAreRefusedWithTheirCause(t *testing.T) {
	for _, c := range []struct {
		path, body string
		status     int
		says       string
	}{
		{"/v1/steps", ``, 400, "JSON object"},
		{"/v1/steps", `{}`, 400, "conversation is missing"},
		{"/v1/steps", strings.Repeat("[", 1e5), 400, "JSON object"},
		{"/v1/steps", stepWith(`"model":""`), 400, "model is missing"},
		{"/v1/steps", stepWith(`"client_level":"huge"`), 400, "use low, medium"},
		{"/v1/steps", `[]`, 400, "the body cannot be a JSON array"},
		{"/v1/steps", stepWith(`"wire":{"in_band":"no"}`), 400, "wire.in_band cannot be a JSON string"},
		{"/v1/steps", stepWith(`"kind":"ask"`), 400, "use prompt"},
		{"/v1/steps", stepWith(`"loop":"x"`), 400, "use main"},
		{"/v1/steps", stepWith(`"loop":"subagent"`), 400, "agent is missing"},
		{"/v1/steps", stepWith(`"tools":[{"result":"bad"}]`), 400, "use ok"},
		{"/v1/steps", stepWith(`"agent":"` + strings.Repeat("a", maxName+1) + `"`), 400, "256 bytes"},
		{"/v1/steps", stepWith(`"text":"` + strings.Repeat("a", maxBody) + `"`), 413, "16 MiB"},
		{"/v1/steps/x/outcome", `{"usage":{"input":-1}}`, 400, "negative"},
		{"/v2/steps", `{}`, 404, "/v1/steps"},
	} {
		s := newServer()
		s.Deadline = time.Minute
		if status, got := post(s, c.path, c.body); status != c.status || !strings.Contains(got.Get("error.message").Str, c.says) {
			t.Errorf("%s %.80s gave %d %s, want %d and %q", c.path, c.body, status, got.Raw, c.status, c.says)
		}
	}
}

func TestAFormPostIsRefused(t *testing.T) {
	response := httptest.NewRecorder()
	newServer().Handler().ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/v1/steps", strings.NewReader(cued)))
	if response.Code != http.StatusUnsupportedMediaType {
		t.Errorf("got %d, want 415", response.Code)
	}
}

func TestAPanicOrAHangStillGetsAnAnswer(t *testing.T) {
	s := newServer()
	s.Notice = func(context.Context, record.Record) string { panic("secret") }
	if status, got := post(s, "/v1/steps", cued); status != 500 || strings.Contains(got.Raw, "secret") {
		t.Errorf("a panic gave %d %s", status, got.Raw)
	}

	s, release := newServer(), make(chan struct{})
	defer close(release)
	s.Deadline, s.Flush = time.Millisecond, func(context.Context) error { <-release; return nil }
	_, got := post(s, "/v1/steps", cued)
	expect(t, got, "error.code", `["timeout"]`)
}

func TestAConversationTellsItsLevelInForce(t *testing.T) {
	s := newServer()
	get := func() gjson.Result {
		response := httptest.NewRecorder()
		s.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/v1/conversations/c", nil))
		return gjson.Parse(response.Body.String())
	}
	expect(t, get(), "in_force,error", `[]`)
	_, answer := post(s, "/v1/steps", cued)
	post(s, "/v1/steps/"+answer.Get("id").Str+"/outcome", `{"sent":"high","in_band":false}`)
	expect(t, get().Get("in_force"), "model,client_level,level,sent,in_band", `["m","medium","xhigh","high",false]`)
}

func TestClaudeCodeIsNotTakenToSendInBandToAnUnlistedModelUntilSeen(t *testing.T) {
	s := newServer()
	settings := s.Router.Settings()
	settings.Catalog = catalog.Builtin()
	s.Router.Settings = func() router.Settings { return settings }
	turn := func(conversation, text string, inBand bool) gjson.Result {
		_, answer := post(s, "/v1/steps", fmt.Sprintf(`{"conversation":%q,"client":"claude","model":"claude-opus-40","kind":"prompt",
			"client_level":"high","text":%q}`, conversation, text))
		post(s, "/v1/steps/"+answer.Get("id").Str+"/outcome", fmt.Sprintf(`{"status":200,"in_band":%t,"usage":{"cache_read":100000}}`, inBand))
		return answer
	}
	turn("old client", "think hard about it", false)
	expect(t, turn("old client", "commit this", false), "level,delivery", `["medium","paid"]`)
	expect(t, turn("upgraded", "think hard about it", true), "level,delivery", `["xhigh","paid"]`)
	expect(t, turn("next", "commit this", true), "level,delivery", `["low","in-band"]`)
}
