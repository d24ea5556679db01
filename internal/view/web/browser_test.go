//go:build unix

package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"effort/internal/config"
	"effort/internal/correction"
	"effort/internal/measure/audit"
	"effort/internal/router/level"
	"effort/internal/testkit/browser"
)

func serve(t *testing.T, d *Dashboard) (home string) {
	server := httptest.NewServer(d.Handler())
	t.Cleanup(server.Close)
	return server.URL + "/secret/"
}

func savedLevels(t *testing.T, d *Dashboard) (levels []level.Level) {
	set, err := correction.List(t.Context(), d.Store)
	must(t, err)
	for _, c := range set {
		levels = append(levels, c.Level)
	}
	return levels
}

func TestEveryPageInABrowser(t *testing.T) {
	t.Parallel()
	b, d, audited := browser.New(t), newDashboard(t), make(chan struct{})
	d.Audit = func(cfg *config.Config) (audit.Audit, error) {
		<-audited
		return inventAudit(cfg)
	}
	must(t, config.Set(d.Config.Paths.Config, "mode", "enforce"))
	must(t, config.Set(d.Config.Paths.Config, "goal", "save"))
	home := serve(t, d)

	b.Open(home)
	b.Shows("main", "Nothing is recorded yet", "Reading your past conversations")
	close(audited)
	b.Shows("main", "You spend about $900", "Compact the context", "billing")
	b.CheckLooks("empty")

	work := invention{turns: 240, stepsPerTurn: 4, days: 28, trial: true}
	if os.Getenv("EFFORT_TEST_SCREENSHOTS") != "" {
		work.turns = 1600
	}
	inventLimitsAndBench(t, d)
	work.fill(t, d.Store)
	b.Shows("main", "Does routing pay?", "Spend by project", "84% used", "Adjusted change", "docs-site")
	b.Shows("#next", "Keep the cache for an hour")
	b.Shows("#mode", "You are in enforce mode", "The goal is save")
	b.CheckLooks("week")
	b.Follow(`#periods [href*="30d"]`)
	b.Emulate("light", 400)
	b.WaitFor(`(table => table.scrollWidth <= table.clientWidth)(document.querySelector("#trial .scroll"))`)
	b.CheckLooks("overview")
	b.Click("#more > summary")
	b.Shows("#more", "sure enough")
	b.CheckLooks("more")

	b.Follow("#by-day a:last-of-type rect")
	b.Shows("#results", "on those dates")
	b.Follow(`#periods [href*="30d"]`)
	b.TabTo("[name=q]")
	b.Type("WEBHOOK tuesday")
	b.WaitFor(`location.search == "?since=30d&q=WEBHOOK+tuesday" && document.activeElement.name == "q"`)
	b.WaitFor(`(found => found.length && found.every(a => a.innerText.includes("webhook queue times out")))([...document.querySelectorAll(".excerpt")])`)
	b.CheckLooks("search")

	b.TabTo("a.excerpt")
	b.Load(b.Enter)
	b.Shows(".turn:target", "webhook queue times out", "The router picked high")
	b.TabTo(":target .correct summary")
	b.Enter()
	b.TabTo("[value=max]")
	b.Enter()
	b.Shows(".turn:target", "You corrected this to max")
	b.Click(":target [id^=requests] summary")
	b.Click(":target .correct summary")
	b.CheckLooks("conversation")
	b.Emulate("light", 400)
	b.WaitFor(`[...document.querySelectorAll(".turn .badge")].every(e => e.getBoundingClientRect().right <= 400 && e.checkVisibility())`)

	b.Follow(`.tabs [href*=corrections]`)
	b.Shows("#results", "webhook queue times out", "max")
	b.CheckLooks("corrections")
	b.Click("#list button")
	b.Shows("#results", "You have made none")
	b.WaitFor(`location.search == "?since=30d"`)

	const markup = `</td><img src="../planted"><script>document.title = "ran"</script>`
	rec := typed(markup+"&#?", 1, 0, markup+strings.Repeat("x", 300))
	rec.Client, rec.Reason, rec.Model, rec.Dir = markup, markup, markup, "/"+markup
	d.Store.SaveRecord(t.Context(), rec)
	b.Open(home)
	b.Shows("#latest", markup)
	b.CheckLooks("markup-overview")
	b.Follow("a.excerpt")
	b.Shows(".turn", markup, "1 request")
	b.CheckLooks("markup")
	b.AssertClean(home)
}

func TestNewTurnsArriveWithoutMovingTheReader(t *testing.T) {
	t.Parallel()
	b, d := browser.New(t), newDashboard(t)
	for turn := 1; turn <= latestTurns+5; turn++ {
		d.Store.SaveRecord(t.Context(), typed("long", turn, 100-turn, fmt.Sprint("prompt ", turn)))
		d.Store.SaveRecord(t.Context(), typed(fmt.Sprint("other-", turn), 1, 200-turn, fmt.Sprint("other ", turn)))
	}
	server := httptest.NewServer(d.Handler())
	defer server.Close()
	home := server.URL + "/secret/"
	b.Emulate("light", 400)
	place := func(selector string) string {
		return b.Eval(fmt.Sprintf(`(e => [e.id, Math.round(e.getBoundingClientRect().top), document.activeElement.innerText.slice(0, 20), document.querySelectorAll("[open]").length].join())(
			window.watched ??= document.querySelector(%q))`, selector)).Str
	}

	b.Open(home + "conversation?id=long")
	b.Click(".turn:nth-child(9) .correct summary")
	before := place(".turn:nth-child(9)")
	d.Store.SaveRecord(t.Context(), typed("long", 36, 1, "the newest prompt"))
	b.Shows("#timeline", "the newest prompt", "prompt 6")
	if after := place(""); after != before {
		t.Errorf("in a conversation, the reader moved from %s to %s", before, after)
	}
	b.WaitFor(`!document.getElementById("arrived").hidden`)
	b.Click("#arrived")
	b.Shows(".turn:target", "the newest prompt")
	b.WaitFor(`document.getElementById("arrived").hidden`)

	b.Open(home + "conversations")
	b.Eval(`document.documentElement.style.overflowAnchor = "none"; scrollTo(0, 900)`)
	before = place("#list li:nth-child(12)")
	d.Store.SaveRecord(t.Context(), typed("other-20", 2, 0, "an old one goes on"))
	d.Store.SaveRecord(t.Context(), typed("fresh", 1, 0, "a fresh start"))
	b.Shows("#list li", "a fresh start")
	b.Shows("#conversation-other-20", "2 turns")
	if after := place(""); after != before {
		t.Errorf("in the list, the reader moved from %s to %s", before, after)
	}
	b.AssertClean(home)

	server.Close()
	b.Shows("#notice", "has stopped")
}

func TestAnotherSiteCanLinkButNotReadOrWrite(t *testing.T) {
	t.Parallel()
	b, d, rec := browser.New(t), newDashboard(t), typed("c", 1, 1, "commit this")
	d.Store.SaveRecord(t.Context(), rec)
	home := serve(t, d)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><a href="%[1]sconversation?id=c">link</a><form method="post" action="%[1]scorrect">
			<input name="conversation" value="c"><input name="turn" value="%[2]s"><button name="level" value="max">send</button></form>`, home, rec.ID)
	}))
	defer site.Close()

	b.Open(site.URL)
	b.Eval(`(form => fetch(form.action, {method: "POST", mode: "no-cors", body: new URLSearchParams(new FormData(form, form.level))}).catch(String))(document.forms[0])`)
	if read := b.Eval(`fetch(document.links[0].href).then(r => r.text(), () => "refused")`).Str; read != "refused" {
		t.Errorf("it read %.200s", read)
	}
	b.Follow("button")
	b.Shows("body", "cannot read it or change anything")
	if saved := savedLevels(t, d); saved != nil {
		t.Errorf("it saved %v", saved)
	}

	b.BlockScripts()
	b.Open(site.URL)
	b.Follow("a")
	b.Click(".correct summary")
	b.Follow("[value=high]")
	b.Shows(".turn:target", "You corrected this to high")
	if saved := savedLevels(t, d); !slices.Equal(saved, []level.Level{level.High}) {
		t.Errorf("our own form, with no script, saved %v", saved)
	}
}
