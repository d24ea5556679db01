package proxy

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"effort/internal/config"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/store"
	"effort/internal/testkit/proptest"
	"effort/internal/testkit/standin"
	"effort/internal/wire"
)

// A thread is a client's conversation. A copy is a fork.
type thread struct {
	model   string
	headers []string
	items   []string
	// results wait to be sent. The provider has the first sent items under the id previous.
	results  []string
	previous string
	sent     int
}

// A day is one generated run of clients against a proxy that comes and goes.
type day struct {
	*rig
	draw     *rapid.T
	speaker  speaker
	named    bool
	settings []string
	threads  []thread
	// past holds every state that a thread has been in, to rewind or fork to.
	past []thread
}

func TestNoHistoryIsRefusedLosesItsCacheOrGainsAStrayByte(t *testing.T) {
	proptest.Check(t, func(draw *rapid.T) {
		d := &day{draw: draw, speaker: speakers()[rapid.IntRange(0, len(speakers())-1).Draw(draw, "speaker")]}
		d.named = d.speaker.session != "" && rapid.Bool().Draw(draw, "ids")
		// At this scale most rewrites are over the budget.
		d.rig = &rig{t: t, provider: standin.New(t, standin.WithTokenScale(200)), home: t.TempDir()}
		defer d.stop()
		d.changeSettings("enforce")
		d.open()
		actions := []func(){d.step, d.step, d.step, d.step, d.step, d.open, d.fork, d.rewind, d.compact, d.delegate, d.aside, d.changeModel,
			d.loseReply, d.failUpstream, d.kill, func() { d.changeSettings("off", "shadow", "enforce") }}
		for range 16 {
			actions[rapid.IntRange(0, len(actions)-1).Draw(draw, "action")]()
		}
	})
}

func oneOf[T any](d *day, choices ...T) T { return rapid.SampledFrom(choices).Draw(d.draw, "choice") }

func (d *day) pick() *thread {
	return &d.threads[rapid.IntRange(0, len(d.threads)-1).Draw(d.draw, "thread")]
}

func (d *day) changeSettings(modes ...string) {
	d.settings = []string{"mode=" + oneOf(d, modes...), "verbosity=" + oneOf(d, "0", "2", "4"), "steps=" + oneOf(d, "raise", "rule"), "inband=" + oneOf(d, "auto", "on")}
	d.restart(d.settings...)
}

// kill starts a proxy on what the last one had committed, so its queued writes are lost.
func (d *day) kill() {
	from := config.PathsIn(d.home).Store()
	d.home = d.t.TempDir()
	to := config.PathsIn(d.home).Store()
	d.must(os.MkdirAll(filepath.Dir(to), 0o700))
	db, err := sql.Open("sqlite", from+"?_pragma=busy_timeout(10000)")
	d.must(err)
	_, err = db.Exec("VACUUM INTO $1", to)
	d.must(errors.Join(err, db.Close()))
	d.restart(d.settings...)
}

func (d *day) add(c thread) *thread {
	if c.headers = nil; d.named {
		c.headers = []string{d.speaker.session, fmt.Sprint("s", len(d.threads))}
	}
	d.threads = append(d.threads, c)
	return &d.threads[len(d.threads)-1]
}

// open draws from so few prompts that conversations share their openings.
func (d *day) open() { d.advance(d.add(thread{model: oneOf(d, d.speaker.models...)})) }
func (d *day) step() { d.advance(d.pick()) }
func (d *day) fork() { d.advance(d.add(oneOf(d, d.past...))) }

func (d *day) rewind() {
	c := d.pick()
	for _, earlier := range slices.Backward(d.past) {
		if earlier.model == c.model && len(earlier.items) < len(c.items) && slices.Equal(earlier.items, c.items[:len(earlier.items)]) {
			earlier.headers = c.headers
			*c = earlier
			break
		}
	}
	d.advance(c)
}

func (d *day) compact() {
	c := d.pick()
	*c = thread{model: c.model, headers: c.headers, items: []string{fmt.Sprintf(d.speaker.user, fmt.Sprint("medium summary ", len(d.past)))}}
	d.advance(c)
}

func (d *day) changeModel() {
	c := d.pick()
	// The provider would keep our updates for a model that refuses them.
	c.model, c.previous = oneOf(d, d.speaker.models...), ""
	d.advance(c)
}

func (d *day) delegate() {
	c := d.pick()
	sub := thread{model: c.model}
	if d.named {
		sub.headers = slices.Concat(c.headers, d.speaker.subagent)
	}
	for range 2 {
		d.send(&sub, d.news(&sub), standin.Reply{})
	}
}

func (d *day) aside() {
	if c := *d.pick(); d.speaker.side != nil {
		c.headers = slices.Concat(c.headers, d.speaker.side)
		d.send(&c, d.news(&c), standin.Reply{})
	}
}

// loseReply has the provider answer, and the proxy die before the client has the whole reply. The client retries.
func (d *day) loseReply() {
	c := d.pick()
	news, lost := d.news(c), *c
	d.send(&lost, news, oneOf(d, standin.Reply{}, standin.Break()))
	d.kill()
	d.send(c, news, standin.Reply{})
}

func (d *day) failUpstream() {
	c := d.pick()
	news := d.news(c)
	d.send(c, news, standin.Error(http.StatusTooManyRequests, "Slow down."))
	d.send(c, news, standin.Reply{})
}

func (d *day) news(c *thread) []string {
	if len(c.results) > 0 {
		return c.results
	}
	return []string{fmt.Sprintf(d.speaker.user, oneOf(d, "low", "medium", "high")+" task")}
}

func (d *day) advance(c *thread) {
	if d.speaker.chained && oneOf(d, false, false, true) {
		c.previous = ""
	}
	d.send(c, d.news(c), oneOf(d, standin.Reply{}, standin.Tool("bash", map[string]any{"command": fmt.Sprint("make ", len(d.past))})))
	d.past = append(d.past, *c)
}

// send makes one request and checks it. The thread moves on if it gets a whole reply.
func (d *day) send(c *thread, news []string, reply standin.Reply) {
	items := slices.Concat(c.items, news)
	format, shown := d.speaker.body, items
	if c.previous != "" {
		format, shown = `{"previous_response_id":"`+c.previous+`",`+format[1:], items[c.sent:]
	}
	body := fmt.Sprintf(format, c.model, strings.Repeat("Be brief. ", 20), strings.Join(shown, ","))
	request := httptest.NewRequest(http.MethodPost, d.speaker.path(c.model), strings.NewReader(body))
	for pair := range slices.Chunk(append([]string{"Authorization", "Bearer dummy", "Anthropic-Version", "2023-06-01"}, c.headers...), 2) {
		request.Header.Set(pair[0], pair[1])
	}
	d.provider.Handle(func(*standin.Request) (standin.Reply, bool) { return reply, true })
	response := httptest.NewRecorder()
	d.server.Config.Handler.ServeHTTP(response, request)
	d.check(body)
	if reply.Status != 0 || reply.Broken {
		return
	}
	text, _ := io.ReadAll(response.Body)
	echoed, results := d.speaker.echo(gjson.ParseBytes(text))
	c.items, c.results = slices.Concat(items, echoed), results
	if d.speaker.chained {
		c.previous, c.sent = gjson.GetBytes(text, "id").Str, len(c.items)
	}
}

var (
	// ourItems matches each thing that the proxy may insert, and levelValue each thing that it may replace.
	ourText  = regexp.QuoteMeta(strings.Trim(wire.Quote(wire.VerbosityText(1)), `"`)) + `[^"]*`
	ourItems = regexp.MustCompile(`,\{"type":"configuration_update","reasoning":\{"effort":"\w+"\}\}` +
		`|,\{"role":"system","content":\[\],"output_config":\{"effort":"\w+"\}\}` +
		`|,\{("type":"text",)?"text":"` + ourText + `"\}|\\n\\n` + ourText)
	levelValue = regexp.MustCompile(`(effort|thinkingLevel)":"\w+"`)
)

func (d *day) check(body string) {
	got := d.last()
	fail := func(why string, args ...any) {
		d.draw.Fatalf("%s (ids: %v) %s\n%s", d.speaker.name, d.named, fmt.Sprintf(why, args...), d.provider.Requests())
	}
	if len(d.provider.Requests().Refused()) > 0 {
		fail("was refused")
	}
	if bare := ourItems.ReplaceAllString(string(got.Body), ""); levelValue.ReplaceAllString(bare, "") != levelValue.ReplaceAllString(body, "") {
		fail("sent\n%s\nfor\n%s", got.Body, body)
	}
	// Reading a record would flush the queue, which the next kill is meant to lose.
	if got.Cache != standin.Miss && oneOf(d, true, true, false) {
		return
	}
	rec := d.lastRecord()
	if rec.Sent.String() != got.Effective {
		fail("logged %s: %s", rec.Sent, rec.Reason)
	}
	allowed := rec.Delivery == shift.Paid && (rec.Sent == rec.ClientLevel || rec.ShiftPrice <= config.ShiftBudget.Get(d.app.Config()))
	if got.Cache == standin.Miss && !allowed {
		fail("lost the cache by delivery %s: %s", rec.Delivery, rec.Reason)
	}
}

func (r *rig) lastRecord() (last record.Record) {
	for rec, err := range r.app.Store.Records(r.t.Context(), store.Filter{Last: 1}) {
		r.must(err)
		last = rec
	}
	return last
}
