package proxy

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"effort/internal/router/shift"
	"effort/internal/router/step"
)

func (m messenger) prewarm(want string) {
	m.rig.t.Helper()
	got := m.rig.post(messagesPath, strings.Replace(m.body(userSays("low warm-up")), `"max_tokens":32000`, `"max_tokens":0`, 1), m.headers...)
	if rec := m.rig.lastRecord(); got.status != http.StatusOK || m.rig.last().Effective != want || rec.Loop != step.Side {
		m.rig.t.Fatalf("the pre-warm request went out at %s as a %s request, want %s: %+v", m.rig.last().Effective, rec.Loop, want, got)
	}
}

func TestWhatAPrewarmCachesCountsAsWarmUntilItExpires(t *testing.T) {
	r := newMessagesRig(t, "shift_budget=0")
	var waited atomic.Int64
	r.app.Router.Now = func() time.Time { return time.Now().Add(time.Duration(waited.Load())) }
	wait := func(d time.Duration) {
		waited.Add(int64(d))
		r.provider.Advance(d)
	}
	m := r.messenger("claude-sonnet-4-6")
	later := m

	m.prewarm("high")
	m.ask("medium one", "high")
	wait(time.Hour)
	m.prewarm("high")
	m.ask("medium two", "high")
	if rec := r.lastRecord(); rec.Turn != 2 || rec.Delivery != shift.Held {
		t.Errorf("turn %d was delivered as %s", rec.Turn, rec.Delivery)
	}
	wait(time.Hour)
	m.ask("medium three", "medium")
	m.prewarm("medium")
	later.ask("medium four", "medium")
}

func TestAPrewarmKeepsEarlierMarkersEvenWhenItsHeaderSaysMain(t *testing.T) {
	r := newMessagesRig(t)
	m := r.messenger(signingModel, claudeSession, "s", "X-Claude-Code-Request-Class", "main")
	m.prewarm("high")
	m.ask("medium one", "high medium")
	m.prewarm("medium")
	r.assertClean()
}

func TestAResponsesPrewarmIsReadByTheFirstTurn(t *testing.T) {
	r := newRig(t, Options{})
	warm, c := r.chat("gpt-6.1-sol"), r.chat("gpt-6.1-sol")
	warm.extra = `"prompt_cache_options":{"prewarm":true},`
	warm.ask("low one", "high")
	if c.ask("low one", "high low"); r.last().Usage.CacheRead == 0 || r.lastRecord().Turn != 1 {
		t.Errorf("the first turn did not read what was warmed:\n%s", r.provider.Requests())
	}
}
