package web

import (
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"effort/internal/config"
	"effort/internal/correction"
	"effort/internal/measure/audit"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/store"
)

const home = "http://localhost/secret/"

func send(handler http.Handler, address string, form url.Values, header http.Header) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, address, strings.NewReader(form.Encode())), httptest.NewRecorder()
	for name, values := range header {
		request.Header[name] = values
	}
	if form != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	handler.ServeHTTP(response, request)
	return response
}

var tags = regexp.MustCompile(`<[^>]*>`)

// reads checks a page's text. What follows a "!" must not be in it.
func reads(t *testing.T, handler http.Handler, path string, wants ...string) {
	t.Helper()
	body := send(handler, home+path, nil, nil).Body.String()
	text := strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(body, " "))), " ")
	for _, want := range wants {
		if phrase, absent := strings.CutPrefix(want, "!"); strings.Contains(text, phrase) == absent {
			t.Errorf("%s: want %q in:\n%.3000s", path, want, text)
		}
	}
}

var hrefs = regexp.MustCompile(`(?:<a [^>]*href|action)="(\./[^"]*)"`)

func links(handler http.Handler, path string) (found []string) {
	for _, match := range hrefs.FindAllStringSubmatch(send(handler, home+path, nil, nil).Body.String(), -1) {
		link, _, _ := strings.Cut(html.UnescapeString(match[1]), "#")
		found = append(found, strings.TrimPrefix(link, "./"))
	}
	return found
}

func TestEachRequestGetsItsStatusInWords(t *testing.T) {
	d := newDashboard(t)
	invention{turns: 8, stepsPerTurn: 2, days: 1}.fill(t, d.Store)
	handler := d.Handler()
	link := http.Header{"Sec-Fetch-Site": {"cross-site"}, "Sec-Fetch-Mode": {"navigate"}, "Sec-Fetch-Dest": {"document"}}
	framed := http.Header{"Sec-Fetch-Site": {"cross-site"}, "Sec-Fetch-Mode": {"navigate"}, "Sec-Fetch-Dest": {"iframe"}}
	correct := func(turn, deserved string) url.Values {
		return url.Values{"conversation": {"demo-0"}, "turn": {turn}, "level": {deserved}}
	}
	for _, c := range []struct {
		address string
		form    url.Values
		header  http.Header
		status  int
		has     string
	}{
		{home, nil, nil, 200, "routing saved"},
		{home, nil, link, 200, "routing saved"},
		{home + "?since=2999-01-01", nil, nil, 200, "No requests fall in this period"},
		{home + "conversations?page=9", nil, nil, 200, `href="./conversations">← Newer`},
		{home + "?since=<b>", nil, nil, 400, "&lt;b&gt;"},
		{home + "conversations?page=-1", nil, nil, 400, "pages count from 1"},
		{home + "conversations?to=friday", nil, nil, 400, "as a date"},
		{home + "conversations?q=" + strings.Repeat("a+", 13), nil, nil, 400, "at most 12 words"},
		{home + "conversation?id=other", nil, nil, 404, "look for it under Conversations"},
		{home + "?since=ALL", nil, nil, 200, "Spend in all time"},
		{home + "?since=2025-03-01", nil, nil, 200, "Since Mar 1, 2025"},
		{home + "conversations?from=2026-12-18&to=2026-12-01", nil, nil, 200, "“From” is later than “To”"},
		{home + "conversations?q=kubernetes", nil, nil, 200, "Try fewer words"},
		{"http://localhost/", nil, nil, 403, "effort ui"},
		{"http://localhost/secre/conversation?id=demo-0", nil, link, 403, "effort ui"},
		{"http://rebound.test/secret/", nil, nil, 403, "Host"},
		{home, nil, http.Header{"Origin": {"http://localhost:1"}}, 403, "other origins"},
		{home, nil, framed, 403, "other origins"},

		{"http://localhost/guess/correct", correct("00000001-00", "max"), nil, 403, "effort ui"},
		{home + "correct", correct("00000001-00", "max"), link, 403, "other origins"},
		{home + "correct", correct("00000001-00", "max"), http.Header{"Origin": {"null"}}, 403, "other origins"},
		{home + "correct?" + correct("00000001-00", "max").Encode(), nil, link, 404, "no page at this address"},
		{home + "correct", correct("00000001-00", "most"), nil, 400, "Nothing was changed"},
		{home + "correct", correct("00000001-00", "none"), nil, 400, "use low, medium"},
		{home + "correct", correct("00000001-01", "max"), nil, 400, "a turn that you typed"},
		{home + "correct", correct("gone", "max"), nil, 404, "not on record"},
		{home + "correct", correct(strings.Repeat("x", 1<<20), "max"), nil, 400, "too large"},
		{home + "forget", url.Values{"correction": {"gone"}}, nil, 400, "no such correction"},
	} {
		got := send(handler, c.address, c.form, c.header)
		if got.Code != c.status || !strings.Contains(got.Body.String(), c.has) || !strings.HasPrefix(got.Header().Get("Content-Type"), "text/") {
			t.Errorf("%s: %d, want %d with %q:\n%.2500s", c.address, got.Code, c.status, c.has, got.Body)
		}
		if !strings.HasPrefix(got.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s has no policy", c.address)
		}
	}
	reads(t, handler, "corrections", "You have made none")
}

func TestOnePeriodCutsThePageAndSurvivesItsLinks(t *testing.T) {
	d := newDashboard(t)
	for n, days := range []int{1, 8, 40} {
		rec := typed(fmt.Sprint("c", days), 1, days*24*60, fmt.Sprint("prompt of day ", days))
		rec.Model, rec.Dir, rec.Trial = fmt.Sprint("model-", n), fmt.Sprint("/project-", n), policy.Draw{Arm: policy.Routed, Unit: policy.PerTurn, Share: 0.5}
		rec.Cost = new([]float64{1, 4, 16}[n])
		d.Store.SaveRecord(t.Context(), rec)
	}
	inventLimitsAndBench(t, d)
	handler := d.Handler()
	// The trial's average is $7.00 over all three turns, and $2.50 over two.
	reads(t, handler, "", "prices $1.00", "model-0", "project-0", "day 1", "!model-1", "!project-1", "!day 8", "$7.00", "shown whole", "docs-site")
	reads(t, handler, "?since=7d", "prices $1.00", "!$7.00", "!docs-site", "None has run in this period")
	reads(t, handler, "?since=30d", "prices $5.00", "model-1", "project-1", "day 8", "!day 40", "$2.50", "docs-site", "Use high")
	reads(t, handler, "?since=all", "prices $21.00", "day 40")
	reads(t, handler, "conversations?since=24h&from=2026-12-10&to=2026-12-10", "1 conversation", "day 8")

	for _, path := range []string{"?", "conversations?q=prompt&", "conversation?id=c1&", "corrections?"} {
		for _, link := range links(handler, path+"since=12d") {
			// The search form carries it in a field.
			if !strings.Contains(link, "since=") && link != "conversations" || !strings.Contains(link, "since=12d") && strings.Contains(link, "id=") {
				t.Errorf("%s links to %s", path, link)
			}
		}
	}
}

func TestLinksReachEveryConversationAndTurn(t *testing.T) {
	d := newDashboard(t)
	const conversations, turns = 60, 2*turnsPerPage + 9
	for n := range conversations - 1 {
		d.Store.SaveRecord(t.Context(), typed(fmt.Sprint("c", n), 1, 500+n, ""))
	}
	for n := range turns {
		d.Store.SaveRecord(t.Context(), typed("long", 1+n, turns-n, ""))
	}
	subagent := typed("long", 3, turns-2, "look around")
	subagent.Loop, subagent.Time = step.Subagent, subagent.Time.Add(time.Second)
	subagent.ID = record.NewID(subagent.Time)
	d.Store.SaveRecord(t.Context(), subagent)
	handler := d.Handler()
	found := links(handler, "conversations?q=around")
	reads(t, handler, found[len(found)-1], "Turn 3 ", "“look around”", "!Turn 2 ")

	walk := func(path, rel string, item *regexp.Regexp) (reached map[string]bool, last string) {
		next := regexp.MustCompile(`rel="` + rel + `" href="\./([^"#]*)`)
		for reached = map[string]bool{}; ; {
			page := send(handler, home+path, nil, nil).Body.String()
			for _, id := range item.FindAllString(page, -1) {
				reached[id] = true
			}
			match := next.FindStringSubmatch(page)
			if match == nil {
				return reached, path
			}
			path = html.UnescapeString(match[1])
		}
	}
	turn := regexp.MustCompile(`id="turn-[^"]*" class`)
	listed, _ := walk("conversations", "next", regexp.MustCompile(`id="conversation-[^"]*`))
	back, first := walk("conversation?id=long", "prev", turn)
	forth, _ := walk(first, "next", turn)
	if len(listed) != conversations || len(back) != turns || len(forth) != turns {
		t.Errorf("reached %d conversations, %d turns going back and %d going forth", len(listed), len(back), len(forth))
	}
}

func TestATurnSaysWhatBecameOfIt(t *testing.T) {
	d := newDashboard(t)
	for conversation, changes := range map[string][]func(*record.Record){
		"refused":  {func(r *record.Record) { r.Status, r.Cost, r.Usage = 429, nil, step.Usage{} }},
		"retried":  {func(r *record.Record) { r.Status, r.Cost = 429, nil }, func(r *record.Record) { r.Retry = true }},
		"unpriced": {func(r *record.Record) { r.Model, r.Cost = "local", nil }},
		"held": {func(r *record.Record) {
			r.Sent, r.Note, r.Reason = level.High, policy.NoteCache, "a chore; a change would lose the cache"
		}},
		"control": {func(r *record.Record) { r.Sent, r.Trial = level.High, policy.Draw{Arm: policy.Control, Share: 0.5} }},
		"busy": {
			func(r *record.Record) { r.Loop, r.Prompt = step.Side, "" },
			func(*record.Record) {},
			func(r *record.Record) { r.Loop, r.Agent, r.AgentType, r.Model = step.Subagent, "a", "Explore", "small" },
			func(r *record.Record) { r.Loop, r.Agent, r.Cost = step.Subagent, "a", nil },
			func(r *record.Record) {
				r.Kind, r.Wanted, r.Sent, r.Reason, r.Cache = step.Continuation, level.High, level.High, "three tools failed", shift.CacheMiss
			},
		},
	} {
		for n, change := range changes {
			rec := typed(conversation, 1, 9-n, "commit this")
			change(&rec)
			d.Store.SaveRecord(t.Context(), rec)
		}
	}
	handler := d.Handler()
	reads(t, handler, "conversation?id=refused", "failed", "HTTP 429", "quota to reset", "!$0.00")
	reads(t, handler, "conversation?id=retried", "1 refused", "!failed", "!quota to reset")
	reads(t, handler, "conversation?id=unpriced", "no price", "!$0.00")
	reads(t, handler, "conversation?id=held", "wanted low", "went out at high", "would lose the cache")
	reads(t, handler, "conversation?id=control", "wanted low", "a trial is running")
	reads(t, handler, "conversation?id=busy", "Explore subagent small 2 requests at least $0.50", "three tools failed", "5 requests · cache lost 1 time", "at least $2.00")
	reads(t, handler, "conversations", "failed low no usage", "low no price", "!$0.00")
	reads(t, handler, "", "local no price")
}

func TestSpendPassesNothingOffAsFree(t *testing.T) {
	d := newDashboard(t)
	handler := d.Handler()
	save := func(model string, cost *float64, usage step.Usage) {
		rec := typed(model, 1, 1, "commit this")
		rec.Model, rec.Cost, rec.Usage, rec.Dir = model, cost, usage, "/shop"
		d.Store.SaveRecord(t.Context(), rec)
	}
	save("refused", nil, step.Usage{})
	save("local", nil, step.Usage{Output: 9})
	reads(t, handler, "", "refused no usage", "local no price", "no price for these models", "!$0")
	save("cheap", new(0.004), step.Usage{Output: 9})
	reads(t, handler, "?since=24h", "cheap $0.004", "shop at least $0.004", "Dec 18: $0.004 at low", "2026-12-17", "!2026-12-16")
}

func TestOnlyTheLastTurnsCorrectionSetsTheNextPrompt(t *testing.T) {
	d, first, last := newDashboard(t), typed("c", 1, 9, "commit this"), typed("c", 2, 8, "push it")
	d.Store.SaveRecord(t.Context(), first)
	d.Store.SaveRecord(t.Context(), last)
	handler := d.Handler()
	for _, c := range []struct {
		turn           string
		deserved, next level.Level
	}{{first.ID, level.Medium, level.Unset}, {last.ID, level.Max, level.Max}} {
		got := send(handler, home+"correct?since=30d", url.Values{"conversation": {"c"}, "turn": {c.turn}, "level": {c.deserved.String()}}, nil)
		_, controls, err := d.Store.Load(t.Context(), router.Key{Conversation: "c"})
		must(t, err)
		if !strings.Contains(got.Header().Get("Location"), "since=30d") || controls.Correction.Level != c.next {
			t.Errorf("%s led to %v, and set the next prompt to %q", c.deserved, got.Header(), controls.Correction.Level)
		}
	}
	_, remembered, err := correction.Stored{Store: d.Store}.Match(t.Context(), "commit this", "")
	if must(t, err); remembered != level.Medium {
		t.Errorf("the router would find %q", remembered)
	}
	reads(t, handler, "conversation?id=c", "corrected this to medium", "corrected this to max")
}

func TestTheModeIsTheTrafficsAndTheDefaultIsFresh(t *testing.T) {
	d, rec := newDashboard(t), typed("c", 1, 1, "commit this")
	rec.Wanted, rec.Sent = level.High, level.High
	d.Store.SaveRecord(t.Context(), rec)
	handler := d.Handler()
	reads(t, handler, "", "enforce mode", "New conversations start in shadow mode, unless", "!the mode is shadow")
	must(t, config.Set(d.Config.Paths.Config, "mode", "enforce"))
	reads(t, handler, "", "enforce mode", "!shadow")

	rec = typed("c", 2, 0, "push it")
	rec.Mode, rec.Sent = policy.Shadow, level.High
	d.Store.SaveRecord(t.Context(), rec)
	reads(t, handler, "", "latest turn ran in shadow mode", "start in enforce mode.", "!the mode is shadow", "!effort mode shadow")
}

func TestAHigherBillComesWithItsCure(t *testing.T) {
	d, rec := newDashboard(t), typed("c", 1, 2, "find the deadlock")
	rec.Goal, rec.Wanted, rec.Sent, rec.Changed, rec.Delivery, rec.Usage.Output = policy.Balanced, level.XHigh, level.XHigh, true, shift.InBand, 20_000
	d.Store.SaveRecord(t.Context(), rec)
	handler := d.Handler()
	reads(t, handler, "", "routing cost", "1 turn ran above your usual level", `effort goal save`)
	must(t, config.Set(d.Config.Paths.Config, "goal", "save"))
	reads(t, handler, "", "routing cost", "The goal was balanced", `!effort goal save`)
}

func (d *Dashboard) waitForRuns(runs int64) {
	for d.slowRuns.Load() < runs {
		time.Sleep(time.Millisecond)
	}
}

func TestALargeStoresTrialFollowsThePage(t *testing.T) {
	defer func(was store.Cursor) { largeStore = was }(largeStore)
	largeStore = 10
	d := newDashboard(t)
	invention{turns: 30, stepsPerTurn: 1, days: 1, trial: true}.fill(t, d.Store)
	handler := d.Handler()
	before := send(handler, home+"version", nil, nil).Body.String()
	reads(t, handler, "", "Adding up your turns", "Spend by model", "!routing saved")
	if d.waitForRuns(1); send(handler, home+"version", nil, nil).Body.String() == before {
		t.Error("the page would not ask again")
	}
	reads(t, handler, "", "routing saved", "Adjusted change")
	reads(t, handler, "?since=1h", "Adding up your turns")
	d.waitForRuns(2)
}

func TestAFailedAuditIsNamedAndCanBeRunAgain(t *testing.T) {
	d := newDashboard(t)
	d.Audit = func(*config.Config) (audit.Audit, error) { return audit.Audit{}, errors.New("no such folder") }
	handler := d.Handler()
	afterRun := func(runs int64, wants ...string) {
		d.waitForRuns(runs)
		reads(t, handler, "", wants...)
	}
	send(handler, home, nil, nil)
	afterRun(1, "failed: no such folder", "Check again", "!Spend by")
	d.Audit = func(*config.Config) (audit.Audit, error) { return audit.Audit{}, nil }
	send(handler, home+"audit", url.Values{}, nil)
	afterRun(2, "No past conversations", "effort setup")
	reads(t, handler, "conversations", "Nothing is recorded yet", "effort setup")
}

func TestBarsAreTheReadersDaysAndLoseNothing(t *testing.T) {
	local := now.In(time.FixedZone("west", -8*60*60))
	for _, days := range []int{1, 30, 400, 20_000} {
		hours := []store.Hour{{Start: now.AddDate(0, 0, -days)}, {Start: now.Add(-11 * time.Hour)}, {Start: now.AddDate(0, 0, 3)}}
		for i := range hours {
			hours[i].Sent, hours[i].Turns = level.Low, 1
		}
		c, total := newCalendar(hours, frame{Now: local}), 0
		for _, s := range c.Periods {
			total += s.Turns
		}
		// Eleven hours ago is today in UTC, and yesterday in the west.
		if total != 3 || len(c.Periods) > mostBars || days == 30 && c.Periods[len(c.Periods)-2].Turns != 1 {
			t.Errorf("%d days: %d turns in %d bars", days, total, len(c.Periods))
		}
	}
}
