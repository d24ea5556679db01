//go:build unix

package web

import (
	"fmt"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"effort/internal/router/record"
	"effort/internal/router/step"
)

// leastContrast gives the lowest WCAG contrast between any text and what is behind it.
const leastContrast = `(() => {
	const light = colour => colour.match(/[\d.]+/g).slice(0, 3).map(c => c / 255)
		.map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const behind = e => getComputedStyle(e).backgroundColor.startsWith("rgba") ? behind(e.parentElement) : getComputedStyle(e).backgroundColor;
	return Math.min(...[...document.body.querySelectorAll("*")].map(e => {
		const ratio = light(getComputedStyle(e).color) / light(behind(e));
		return e.textContent.trim() ? Math.max(ratio, 1 / ratio) : 21;
	}));
})()`

func (b *browser) checkLooks(page string) {
	backgrounds := map[string]bool{}
	for _, theme := range []string{"light", "dark"} {
		for _, width := range []int{360, 1200} {
			b.emulate(theme, width)
			name := fmt.Sprintf("%s-%s-%d", page, theme, width)
			b.screenshot(name)
			if wide := b.eval("document.documentElement.scrollWidth").Int(); wide > int64(width) {
				b.t.Errorf("%s is %d wide", name, wide)
			}
		}
		if contrast := b.eval(leastContrast).Float(); contrast < 4.5 {
			b.t.Errorf("%s in %s has a contrast of %.1f", page, theme, contrast)
		}
		backgrounds[b.eval("getComputedStyle(document.body).backgroundColor").Str] = true
	}
	if len(backgrounds) != 2 {
		b.t.Errorf("%s looks the same in both themes", page)
	}
}

func (b *browser) shows(texts ...string) {
	b.t.Helper()
	page := b.eval("document.body.innerText").Str
	for _, text := range texts {
		if !strings.Contains(page, text) {
			b.t.Errorf("the page lacks %q:\n%.1500s", text, page)
		}
	}
}

func TestTheDashboardInABrowser(t *testing.T) {
	b, d := newBrowser(t), newDashboard(t)
	server := httptest.NewServer(d.Handler())
	defer server.Close()
	home := server.URL + "/secret/"

	b.open(home)
	b.shows("Nothing is recorded yet", "effort run claude")
	b.checkLooks("empty")

	work := invention{turns: 80, stepsPerTurn: 2, days: 28}
	if os.Getenv("EFFORT_TEST_SCREENSHOTS") != "" {
		work = invention{turns: 1600, stepsPerTurn: 4, days: 28}
	}
	work.fill(t, d.Store)
	b.open(home)
	b.shows("Spend by level", "95% interval", "met the bar")
	b.checkLooks("overview")
	if drawn := b.eval(`[...document.querySelectorAll("rect.block")].filter(r => r.getBBox().height > 0).length`).Int(); drawn < 20 {
		t.Errorf("only %d blocks are drawn", drawn)
	}
	b.tabTo("summary")
	b.enter()
	b.shows("2026-12-10")
	b.tabTo("a.excerpt")
	b.load(b.enter)
	b.shows("Wanted", "Sent", "Reason", "Cache", "in-band")
	b.checkLooks("conversation")

	const markup = `</td><img src="planted"><script>document.title = "ran"</script>`
	d.Store.SaveRecord(t.Context(), record.Record{
		ID: "markup", Time: now, Conversation: markup + "&#?", Loop: step.Main, Kind: step.Prompt, Client: markup, Reason: markup,
		Prompt: markup + strings.Repeat("x", 300),
	})
	b.open(home)
	b.tabTo("a.excerpt")
	b.shows(markup)
	b.load(b.enter)
	b.shows(markup, "1 request")
	b.checkLooks("markup")

	for _, url := range b.requests {
		if !strings.HasPrefix(url, home) || strings.HasSuffix(url, "/planted") {
			t.Errorf("the page asked for %s", url)
		}
	}
	if len(b.complaints) > 0 {
		t.Errorf("the browser complained: %q", b.complaints)
	}
}
