//go:build unix

package browser

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// patience is long because it only has to end a test that has already failed.
const patience = time.Minute

// Load does something that leads to another page, and waits for it.
func (b *Tab) Load(act func()) {
	b.loaded = false
	for act(); !b.loaded; {
		b.read()
	}
}

// Open loads an address as if it were typed.
func (b *Tab) Open(url string) { b.Load(func() { b.call("Page.navigate", params{"url": url}) }) }

// Eval returns the value of some JavaScript, once any promise has settled.
func (b *Tab) Eval(expression string) gjson.Result {
	b.t.Helper()
	return b.call("Runtime.evaluate", params{"expression": expression, "returnByValue": true, "awaitPromise": true}).Get("result.value")
}

// WaitFor waits until some JavaScript is true.
func (b *Tab) WaitFor(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !b.Eval("Boolean(" + expression + ")").Bool(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s, on this page:\n%.4000s", expression, b.Text("body"))
		}
	}
}

// Text returns what is in sight of the first element that fits a selector.
func (b *Tab) Text(selector string) string {
	b.t.Helper()
	return b.Eval(fmt.Sprintf("document.querySelector(%q)?.innerText", selector)).Str
}

// Shows waits until the first element that fits a selector has each of the texts in sight.
func (b *Tab) Shows(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.WaitFor(fmt.Sprintf("document.querySelector(%q)?.innerText.includes(%q)", selector, text))
	}
}

// Click scrolls to an element, and clicks on it with the mouse.
func (b *Tab) Click(selector string) {
	b.t.Helper()
	box := b.Eval(fmt.Sprintf(`(e => (e.scrollIntoView({block: "nearest"}), e.getClientRects()[0].toJSON()))(document.querySelector(%q))`, selector))
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", params{"type": kind, "button": "left", "clickCount": 1,
			"x": box.Get("x").Num + box.Get("width").Num/2, "y": box.Get("y").Num + box.Get("height").Num/2})
	}
}

// Follow clicks on a link or a button that leads to another page.
func (b *Tab) Follow(selector string) {
	b.t.Helper()
	b.Load(func() { b.Click(selector) })
}

// Type enters text where the focus is.
func (b *Tab) Type(text string) { b.call("Input.insertText", params{"text": text}) }

func (b *Tab) press(key string, code int, text string) {
	for _, kind := range []string{"keyDown", "keyUp"} {
		b.call("Input.dispatchKeyEvent", params{"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text})
	}
}

// TabTo presses Tab until the focus is on an element that fits the selector.
func (b *Tab) TabTo(selector string) {
	b.t.Helper()
	for range 60 {
		if b.press("Tab", 9, ""); b.Eval(fmt.Sprintf("document.activeElement.matches(%q)", selector)).Bool() {
			return
		}
	}
	b.t.Fatalf("Tab never reaches %s", selector)
}

// Enter presses that key.
func (b *Tab) Enter() { b.press("Enter", 13, "\r") }

// BlockScripts keeps the pages that load from now on from fetching theirs.
func (b *Tab) BlockScripts() { b.call("Network.setBlockedURLs", params{"urls": []string{"*.js"}}) }

// Emulate sets the theme, light or dark, and the window's width.
func (b *Tab) Emulate(theme string, width int) {
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": theme}}})
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false})
}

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

// CheckLooks fails the test if the page is too wide or too faint, in either theme, on a phone or a desk.
// It saves screenshots in the folder that EFFORT_TEST_SCREENSHOTS names, if it names one.
func (b *Tab) CheckLooks(page string) {
	b.t.Helper()
	backgrounds := map[string]bool{}
	for _, theme := range []string{"dark", "light"} {
		for _, width := range []int{360, 1200} {
			b.Emulate(theme, width)
			name := fmt.Sprintf("%s-%s-%d", page, theme, width)
			b.screenshot(name)
			if wide := b.Eval("document.documentElement.scrollWidth").Int(); wide > int64(width) {
				b.t.Errorf("%s is %d wide", name, wide)
			}
		}
		if contrast := b.Eval(leastContrast).Float(); contrast < 4.5 {
			b.t.Errorf("%s in %s has a contrast of %.1f", page, theme, contrast)
		}
		backgrounds[b.Eval("getComputedStyle(document.body).backgroundColor").Str] = true
	}
	if len(backgrounds) != 2 {
		b.t.Errorf("%s looks the same in both themes", page)
	}
}

func (b *Tab) screenshot(name string) {
	if dir := os.Getenv("EFFORT_TEST_SCREENSHOTS"); dir != "" {
		image, err := base64.StdEncoding.DecodeString(b.call("Page.captureScreenshot", params{"captureBeyondViewport": true}).Get("data").Str)
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(dir, name+".png"), image, 0o600))
	}
}

// AssertClean fails the test if the browser complained, or a page asked for anything that is not under an address.
func (b *Tab) AssertClean(address string) {
	b.t.Helper()
	for _, url := range b.Requests {
		// The browser's own icons, as in a field for a date, are data.
		if !strings.HasPrefix(url, address) && !strings.HasPrefix(url, "data:") {
			b.t.Errorf("the page asked for %s", url)
		}
	}
	if len(b.Complaints) > 0 {
		b.t.Errorf("the browser complained: %q", b.Complaints)
	}
}
