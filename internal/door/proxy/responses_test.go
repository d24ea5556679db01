package proxy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/internal/router/shift"
	"effort/internal/testkit/standin"
	"effort/internal/wire"
)

func TestVerbosityIsFixedFromTheFirstRequest(t *testing.T) {
	r := newRig(t, Options{}, "verbosity=2")
	c := r.chat("gpt-6.1-sol")
	c.ask("high one", "high")
	r.restart("verbosity=4", "mode=off")
	c.ask("high two", "high")
	if got := r.last().Get("instructions").Str; !strings.HasSuffix(got, "\n\n"+wire.VerbosityText(2)) || r.last().Cache != standin.Hit {
		t.Errorf("the system prompt ends in %q", got[len(got)-100:])
	}

	const user = `{"role":"user","content":"high one"}`
	r.restart("verbosity=1")
	for fields, path := range map[string]string{
		`"input":[` + user + `]`: "instructions",
		`"input":[{"role":"developer","content":"Be kind."},` + user + `]`:                "input.1.content.0.text",
		`"instructions":` + wire.Quote(wire.VerbosityText(1)) + `,"input":[` + user + `]`: "instructions",
	} {
		if r.post("/v1/responses", `{"model":"gpt-5.5",`+fields+`}`); r.last().Get(path).Str != wire.VerbosityText(1) {
			t.Errorf("%s became %s", fields, r.last().Body)
		}
	}
}

func TestTokenCountingKeepsEditsAndDecidesNothing(t *testing.T) {
	r := newRig(t, Options{})
	c := r.chat("gpt-6.1-sol")
	c.ask("low one", "low")
	before := r.lastRecord().ID
	r.post("/v1/responses/input_tokens", c.body("high two"))
	if got := r.last(); got.Kind != standin.Count || got.Effective != "low" || r.lastRecord().ID != before {
		t.Errorf("got %s", got)
	}
}

func TestTheWatchdogStopsInBandChangesThatMiss(t *testing.T) {
	r := newRig(t, Options{}, "shift_budget=0")
	c := r.chat("gpt-6.1-sol")
	c.ask("high one", "high")
	r.provider.Queue(standin.Reply{Uncached: true}, standin.Reply{Uncached: true})
	c.ask("low two", "high low")
	c.ask("high three", "high low high")
	c.ask("low four", "high low high")
	if rec := r.lastRecord(); rec.Delivery != shift.Held {
		t.Errorf("got %s: %s", rec.Delivery, rec.Reason)
	}
}

func TestTheRuleLowersOnlyAfterCleanResults(t *testing.T) {
	r := newRig(t, Options{}, "steps=rule")
	r.provider.On("high", slices.Repeat([]standin.Reply{standin.Tool("sh", map[string]any{"cmd": "make"})}, 3)...)
	c := r.chat("gpt-6.1-sol")
	c.ask("high one", "high")
	for _, code := range []int{0, 1} {
		c.items = append(c.items, fmt.Sprintf(`{"type":"function_call_output","call_id":"call_%s_0","output":"Exit code: %d\nOutput:\n"}`, r.last().ID, code))
		got := r.post("/v1/responses", `{"model":"gpt-6.1-sol","reasoning":{"effort":"high"},"input":[`+strings.Join(c.items, ",")+`]}`)
		c.items = append(c.items, eachOf(gjson.Get(got.body, "output"), "%s")...)
	}
	if all := r.provider.Requests(); !slices.Equal(all.Levels(), []string{"high", "low", "high"}) {
		t.Errorf("got\n%s", all)
	}
}

func TestAcceptEncodingIsNarrowedOnlyWhereAReplyMustBeRead(t *testing.T) {
	r := newRig(t, Options{})
	for _, c := range []struct{ prompt, coding, want string }{
		{"high", "", "gzip, br"}, {"low", "", "gzip"}, {"high", "br", "gzip, br"}, {"high", "", "gzip"},
	} {
		r.provider.Queue(standin.Reply{Header: http.Header{"Content-Encoding": {c.coding}}})
		r.post("/v1/responses", r.chat("gpt-6.1-sol").body(c.prompt), "Accept-Encoding", "gzip, br")
		if got := r.last().Header.Get("Accept-Encoding"); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestLargeBodiesWaitForMemoryAndGiveItBack(t *testing.T) {
	r := newRig(t, Options{})
	p := r.server.Config.Handler.(*Proxy)
	large := r.chat("gpt-6.1-sol").body("high " + strings.Repeat("x", smallBody))
	if got := r.post("/v1/responses", string(encode("zstd", [][]byte{[]byte(large)})[0]), "Content-Encoding", "zstd"); got.status != http.StatusOK {
		t.Fatalf("got %d", got.status)
	}
	r.must(p.memory.Acquire(t.Context(), largeBodies))

	gone, leave := context.WithCancel(t.Context())
	leave()
	if _, err := readBounded(strings.NewReader(large), 0, p.newReservation(gone)); !errors.Is(err, context.Canceled) {
		t.Errorf("a large body did not wait: %v", err)
	}
	c := r.chat("gpt-6.1-sol")
	c.ask("high and small", "high")
}
