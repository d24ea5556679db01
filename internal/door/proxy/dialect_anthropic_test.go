package proxy

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/internal/testkit/standin"
	"effort/internal/wire"
)

const (
	signingModel  = "claude-opus-5-5"
	publicBeta    = "mid-conversation-output-config-2026-07-01"
	lowMarker     = `{"role":"system","content":[],"output_config":{"effort":"low"}}`
	atHigh        = `"output_config":{"effort":"high"},`
	messagesPath  = "/v1/messages"
	claudeSession = "X-Claude-Code-Session-Id"
)

// messagesRig is a rig whose restarts keep the Anthropic upstream.
type messagesRig struct{ *rig }

func newMessagesRig(t *testing.T, settings ...string) messagesRig {
	r := messagesRig{newRig(t, Options{})}
	r.restart(settings...)
	return r
}

func (r messagesRig) restart(settings ...string) {
	r.rig.restart(append(settings, "upstream=anthropic="+r.provider.URL)...)
}

// messenger is a client of the Messages API that keeps its history. A copy is a fork.
type messenger struct {
	rig           messagesRig
	model, fields string
	headers       []string
	messages      []string
}

func (r messagesRig) messenger(model string, headers ...string) messenger {
	return messenger{rig: r, model: model, fields: atHigh, headers: append(headers, "Anthropic-Version", "2023-06-01")}
}

func userSays(prompt string) string { return fmt.Sprintf(`{"role":"user", "content":%q}`, prompt) }

func (m messenger) body(news ...string) string {
	return fmt.Sprintf(`{"model":%q, "max_tokens":32000,"cache_control":{"type":"ephemeral"},%s"system":%q,"messages":[%s]}`,
		m.model, m.fields, strings.Repeat("Be brief. ", 4000), strings.Join(slices.Concat(m.messages, news), ","))
}

// send adds messages, and checks the top level and the markers that reached the provider, as in "high low".
func (m *messenger) send(want string, news ...string) {
	m.rig.t.Helper()
	got := m.rig.post(messagesPath, m.body(news...), m.headers...)
	if got.status != http.StatusOK || got.err != nil {
		m.rig.t.Fatalf("%s: %+v", news, got)
	}
	m.messages = slices.Concat(m.messages, news, []string{`{"role":"assistant","content":` + gjson.Get(got.body, "content").Raw + `}`})
	sent := m.rig.last()
	top := sent.TopLevel + sent.Get("thinking.budget_tokens").Raw
	if levels := strings.Join(append([]string{top}, sent.InBand...), " "); levels != want {
		m.rig.t.Fatalf("%s went out as %q, want %q", news, levels, want)
	}
}

func (m *messenger) ask(prompt, want string) {
	m.rig.t.Helper()
	m.send(want, userSays(prompt))
}

// result answers the tool call of the last reply.
func (m messenger) result() string {
	id := gjson.Get(m.messages[len(m.messages)-1], `content.#(type=="tool_use").id`).Raw
	return `{"role":"user","content":[{"type":"tool_result","tool_use_id":` + id + `,"content":"fine"}]}`
}

func (r messagesRig) assertClean() {
	r.t.Helper()
	if all := r.provider.Requests(); len(all.Misses())+len(all.Refused()) > 0 {
		r.t.Errorf("a request was refused or lost the cache:\n%s", all)
	}
}

func TestMessagesKeepTheClientsBetasAndMarkers(t *testing.T) {
	r := newMessagesRig(t)
	const betas = "per-turn-control-2026-07-01, oauth-2025-04-20,unheard-of"
	m := r.messenger("claude-opus-5", "Anthropic-Beta", betas)
	marker := strings.Replace(lowMarker, "low", "high", 1)
	want := strings.TrimSuffix(m.body(userSays("low one"), marker, userSays("two")), "]}") + "," + lowMarker + "]}"
	m.send("high high low", userSays("low one"), marker, userSays("two"))
	if got := r.last(); string(got.Raw) != want || got.Header.Get("Anthropic-Beta") != betas {
		t.Errorf("wrong bytes, or the betas became %q", got.Header.Values("Anthropic-Beta"))
	}
}

func TestMessagesTrailingMarkerIsAContinuationAndStays(t *testing.T) {
	r := newMessagesRig(t)
	r.provider.Queue(standin.Tool("look", map[string]any{}))
	m := r.messenger("claude-opus-5", "Anthropic-Beta", publicBeta)
	m.ask("high one", "high")
	want := m.body(m.result(), lowMarker)
	m.send("high low", m.result(), lowMarker)
	if got := r.last(); string(got.Raw) != want || got.Effective != "high" {
		t.Errorf("the request changed: %s", got)
	}
	// The client's marker would now wake up, and the user's word is to go higher.
	m.ask("high two, think hard", "high low xhigh")
	r.assertClean()
}

func TestMessagesNeverGetALevelOrAnEffortThatTheModelLacks(t *testing.T) {
	r := newMessagesRig(t)
	sonnet := r.messenger("claude-sonnet-4-6")
	sonnet.ask("high one, think hard", "high")

	haiku := r.messenger("claude-haiku-4-5")
	haiku.fields = ""
	want := haiku.body(userSays("low one"))
	if haiku.ask("low one", ""); string(r.last().Raw) != want {
		t.Error("a request with no effort changed")
	}
}

func TestMessagesMarkerOutlastsARestartAndStaysWithItsReply(t *testing.T) {
	r := newMessagesRig(t, "inband=on")
	first := r.messenger(signingModel, "Anthropic-Beta", "other")
	first.ask("high one", "high")
	second := first
	first.ask("low same", "high low")
	if got := r.last().Header.Get("Anthropic-Beta"); got != "other,"+publicBeta {
		t.Errorf("the betas are %q", got)
	}
	r.restart("mode=shadow")
	second.ask("low same", "high")
	r.restart("inband=on")
	second.ask("high on", "high")
	first.ask("low on", "high low")

	r.post(messagesPath+"/count_tokens", first.body(userSays("high count")), first.headers...)
	if got := r.last(); got.Status != http.StatusOK || !slices.Equal(got.InBand, []string{"low"}) {
		t.Errorf("counted as %s", got)
	}
	r.restart("mode=off")
	first.ask("low off", "high low high")
	r.assertClean()
}

func TestMessagesAutoMarksOnlyWhereAMismatchIsSurvived(t *testing.T) {
	const dropBlock = `"thinking":{"type":"adaptive","block_binding":{"prefix_mismatch_behavior":"drop_block"}},`
	for name, c := range map[string]struct {
		model, fields, want string
		headers             []string
	}{
		"an SDK":          {model: signingModel, want: "high"},
		"no prefix check": {model: "claude-opus-5", want: "high low"},
		"thinking off":    {model: "claude-opus-5", fields: `"thinking":{"type":"disabled"},`, want: "high"},
		"Claude Code":     {model: signingModel, headers: []string{claudeSession, "s"}, want: "high low"},
		"drop_block": {
			model: signingModel, fields: dropBlock, headers: []string{"Anthropic-Beta", "thinking-binding-controls-2026-08-01"}, want: "high low",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newMessagesRig(t, "shift_budget=0")
			m := r.messenger(c.model, c.headers...)
			m.fields += c.fields
			m.ask("high one", "high")
			m.ask("low two", c.want)
			r.assertClean()
		})
	}
}

func TestMessagesRefusedMarkerIsWithdrawnAndPaused(t *testing.T) {
	r := newMessagesRig(t, "shift_budget=0")
	m := r.messenger("claude-opus-5")
	m.ask("high one", "high")
	r.provider.Queue(standin.Error(http.StatusBadRequest, "messages.3.output_config: Extra inputs are not permitted"))
	m.ask("low two", "high")
	if beta := r.last().Header.Get("Anthropic-Beta"); beta != "" {
		t.Errorf("the beta %q outlived its marker", beta)
	}
	m.ask("low three", "high")
	if all := r.provider.Requests(); len(all) != 4 {
		t.Errorf("want one resend and no second try:\n%s", all)
	}
}

func TestMessagesBudgetIsHeldAndGivenBackExactly(t *testing.T) {
	r := newMessagesRig(t, "shift_budget=inf")
	m := r.messenger("claude-haiku-4-5")
	m.fields = `"thinking":{"type":"enabled","budget_tokens":10001},`
	m.ask("low one", "1024")
	r.restart("shift_budget=0")
	m.ask("low two", "1024")
	m.ask("high three", "10001")
	m.ask("high four, think hard", "30976")
}

func TestMessagesVerbosityLastsOnAModelWithNoEffort(t *testing.T) {
	r := newMessagesRig(t, "verbosity=2")
	m := r.messenger("claude-haiku-4-5")
	m.fields = ""
	m.ask("low one", "")
	r.restart("verbosity=4")
	m.ask("low two", "")
	if got := r.last().Get("system.#.text").Array(); len(got) != 2 || got[1].Str != wire.VerbosityText(2) {
		t.Errorf("the system prompt has %d blocks, or the wrong last one", len(got))
	}
	r.assertClean()
}

func TestMessagesErrorsAreInAnthropicsShape(t *testing.T) {
	got := newMessagesRig(t).post(messagesPath, `{"messages":`+strings.Repeat("[", 300))
	if shape := gjson.Get(got.body, "[type,error.type]").Raw; got.status != http.StatusBadRequest || shape != `["error","invalid_request_error"]` {
		t.Errorf("got %+v", got)
	}
}

func TestAHeldChangeNamesTheSettingThatWouldFreeIt(t *testing.T) {
	for setting, named := range map[string]bool{"inband=auto": true, "inband=off": false} {
		r := newMessagesRig(t, setting)
		m := r.messenger(signingModel)
		m.ask("high one", "high")
		m.ask("medium two", "high")
		if reason := r.lastRecord().Reason; strings.Contains(reason, "inband = on") != named {
			t.Errorf("%s: the reason is %q", setting, reason)
		}
	}
}
