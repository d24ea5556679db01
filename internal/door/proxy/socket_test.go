package proxy

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"effort/internal/testkit/standin"
	"effort/internal/wire"
)

// caller is a client at high on one WebSocket.
type caller struct {
	*rig
	conn     *websocket.Conn
	previous string
	// history is what it would send in full.
	history []string
}

func (r *rig) dial(header http.Header) (*websocket.Conn, *http.Response, error) {
	header.Set("Authorization", "Bearer sk-dummy")
	return websocket.Dial(r.t.Context(), r.server.URL+"/v1/responses", &websocket.DialOptions{HTTPHeader: header})
}

func (r *rig) caller(header http.Header) *caller {
	r.provider.AcceptSockets()
	conn, _, err := r.dial(header) //nolint:bodyclose // Dial closes it.
	r.must(err)
	conn.SetReadLimit(-1)
	r.t.Cleanup(func() { _ = conn.CloseNow() })
	return &caller{rig: r, conn: conn}
}

func (c *caller) write(frame string) {
	c.must(c.conn.Write(c.t.Context(), websocket.MessageText, []byte(frame)))
}

func (c *caller) create(extra, prompt string) string {
	items := append(slices.Clip(c.history), fmt.Sprintf(`{"role":"user","content":%q}`, prompt))
	if c.history = items; c.previous != "" {
		extra, items = extra+`"previous_response_id":"`+c.previous+`",`, items[len(items)-1:]
	}
	frame := fmt.Sprintf(`{"type":"response.create", %s"model":"gpt-6.1-sol","store":false,"reasoning":{"effort":"high"},"instructions":%q,"input":[%s]}`,
		extra, strings.Repeat("Be brief. ", 2000), strings.Join(items, ","))
	c.write(frame)
	return frame
}

func (c *caller) until(eventType string) gjson.Result {
	c.t.Helper()
	for {
		_, data, err := c.conn.Read(c.t.Context())
		c.must(err)
		event := gjson.ParseBytes(data)
		switch event.Get("type").Str {
		case eventType:
			return event
		case "error":
			c.t.Fatalf("got %s", data)
		}
	}
}

// finish reads a response, and checks the top level and the updates behind it, as in "high low".
func (c *caller) finish(want string) {
	c.t.Helper()
	response := c.until("response.completed").Get("response")
	c.previous, c.history = response.Get("id").Str, append(c.history, eachOf(response.Get("output"), "%s")...)
	for _, sent := range c.provider.Requests() {
		if levels := strings.Join(append([]string{sent.TopLevel}, sent.InBand...), " "); "resp_"+sent.ID == c.previous && levels != want {
			c.t.Fatalf("went out as %q, want %q", levels, want)
		}
	}
}

func (c *caller) ask(prompt, want string) {
	c.t.Helper()
	c.create("", prompt)
	c.finish(want)
}

func TestEditsCarryAcrossFramesSteeringAndAReconnection(t *testing.T) {
	r := newRig(t, Options{})
	c := r.caller(http.Header{})
	c.ask("low one", "low")
	hold := make(chan struct{})
	r.provider.Queue(standin.Reply{Hold: hold})
	c.create(`"stream_id":"a",`, "high two")
	const steered = `{"role":"user","content":"low and this too"}`
	c.write(`{"type":"response.steer","previous_response_id":` + c.until("response.created").Get("response.id").Raw + `,"input":[` + steered + `]}`)
	c.until("response.steer.accepted")
	close(hold)
	c.finish("low high")
	c.history = append(c.history, steered)
	c.finish("low high")
	if rec := r.lastRecord(); rec.Sent.String() != "high" || rec.Turn != 3 || rec.Usage.CacheRead == 0 {
		t.Errorf("the successor was logged as %+v", rec)
	}
	c.ask("medium three", "low high medium")
	conversation := r.lastRecord().Conversation

	r.must(c.conn.Close(websocket.StatusNormalClosure, ""))
	r.restart()
	again := r.caller(http.Header{})
	again.history = c.history
	again.ask("medium four", "low high medium")
	if got := r.lastRecord().Conversation; got != conversation || len(r.provider.Requests().Misses()) > 0 {
		t.Errorf("%s became %s:\n%s", conversation, got, r.provider.Requests())
	}
}

func TestAWarmUpKeepsItsCache(t *testing.T) {
	c := newRig(t, Options{}).caller(http.Header{})
	frame := c.create(`"generate":false,`, "low context")
	if c.finish("high"); string(c.last().Raw) != frame {
		t.Error("the warm-up was changed")
	}
	if c.ask("low one", "high low"); c.last().Usage.CacheRead == 0 {
		t.Error("the warm-up was wasted")
	}
}

func TestABypassedSocketPassesByteForByte(t *testing.T) {
	c := newRig(t, Options{}).caller(http.Header{"X-Headroom-Bypass": {"true"}, "X-Mine": {"kept"}})
	frame := c.create("", "low one")
	c.finish("high")
	if got := c.last(); string(got.Raw) != frame || got.Header.Get("X-Headroom-Bypass") != "" || got.Header.Get("X-Mine") != "kept" {
		t.Errorf("got headers %v", got.Header)
	}
}

func TestARefusedFrameIsSentAgainAheadOfTheNext(t *testing.T) {
	r := newRig(t, Options{})
	c := r.caller(http.Header{})
	c.ask("high one", "high")
	r.provider.Handle(func(got *standin.Request) (standin.Reply, bool) {
		return standin.Error(http.StatusBadRequest, "No updates."), len(got.InBand) > 0
	})
	c.create("", "low two")
	c.create("", "high three")
	c.finish("high")
	c.finish("high")
	if got := r.provider.Requests().Of(standin.Main); len(got) != 4 || got[2].Prompt != "low two" {
		t.Errorf("got\n%s", got)
	}
	if pauses, err := r.app.Store.Notes(t.Context(), wire.PausePrefix, r.last().Time); len(pauses) != 1 {
		t.Errorf("got pauses %s, %v", pauses, err)
	}
}

func TestSocketErrorsAndBreaksReachTheClient(t *testing.T) {
	r := newRig(t, Options{})
	c := r.caller(http.Header{})
	for frame, want := range map[string]string{`{"type":`: "We could not parse", `{"x":` + strings.Repeat("[", wire.MaxDepth): "effort refuses"} {
		if c.write(frame); !strings.HasPrefix(c.until("error").Get("error.message").Str, want) {
			t.Errorf("want an error that starts %q", want)
		}
	}
	r.provider.Queue(standin.Error(http.StatusTooManyRequests, "Slow down."), standin.Break())
	if c.create("", "low one"); c.until("error").Get("status").Int() != http.StatusTooManyRequests || r.lastRecord().Status != http.StatusTooManyRequests {
		t.Error("want the provider's 429, relayed and logged")
	}
	c.create("", "low one")
	c.until("response.created")
	if _, _, err := c.conn.Read(t.Context()); err == nil || websocket.CloseStatus(err) != -1 {
		t.Errorf("want a broken connection, got %v", err)
	}

	c = r.caller(http.Header{})
	c.write(strings.Repeat(" ", maxBody+1))
	c.until("error")
	if _, _, err := c.conn.Read(t.Context()); websocket.CloseStatus(err) != websocket.StatusMessageTooBig {
		t.Errorf("got %v", err)
	}
}

func TestAnUpstreamsCloseStatusIsRelayed(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			_ = conn.Close(websocket.StatusTryAgainLater, "busy")
		}
	}))
	defer upstream.Close()
	r := newRig(t, Options{}, "upstream=openai="+upstream.URL)
	if _, _, err := r.caller(http.Header{}).conn.Read(t.Context()); websocket.CloseStatus(err) != websocket.StatusTryAgainLater {
		t.Errorf("got %v", err)
	}
}

func TestARefusedUpgradeIsRelayed(t *testing.T) {
	_, response, _ := newRig(t, Options{}).dial(http.Header{})
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusUpgradeRequired || !strings.Contains(string(body), "not available") {
		t.Errorf("got %s: %s", response.Status, body)
	}
}

func TestASocketGoesThroughTheTransportsProxy(t *testing.T) {
	hops := make(chan string, 1)
	hop := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { hops <- r.In.URL.Path }})
	defer hop.Close()
	address, _ := url.Parse(hop.URL)
	newRig(t, Options{Transport: &http.Transport{Proxy: http.ProxyURL(address)}}).caller(http.Header{}).ask("low one", "low")
	if len(hops) == 0 {
		t.Error("the proxy was passed by")
	}
}
