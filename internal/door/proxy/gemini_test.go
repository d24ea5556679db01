package proxy

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
)

func newGeminiRig(t *testing.T, settings ...string) *rig {
	r := newRig(t, Options{})
	r.restart(append(settings, "upstream=gemini="+r.provider.URL)...)
	return r
}

func geminiBody(prompt, thinking, extra string) string {
	return fmt.Sprintf(`{%s"contents":[{"role":"user","parts":[{"text":%q}]}],"generationConfig":{"thinkingConfig":{%s}}}`, extra, prompt, thinking)
}

func TestGeminiModelsEachKeepTheirOwnFloor(t *testing.T) {
	r := newGeminiRig(t, "shift_budget=inf")
	for _, c := range [][3]string{
		{"gemini-3.8-flash", `"thinkingLevel":"HIGH"`, "low"},
		{"gemini-2.5-pro", `"thinkingBudget":8192`, "128"},
		{"gemini-2.5-flash-lite", `"thinking_budget":-1`, "512"},
	} {
		got := r.post("/v1beta/models/"+c[0]+":streamGenerateContent", geminiBody("low go", c[1], ""))
		if got.status != http.StatusOK || !gjson.Parse(got.body).IsArray() || r.last().Effective != c[2] || len(r.provider.Requests().Refused()) > 0 {
			t.Errorf("want %s, got:\n%s", c[2], r.provider.Requests())
		}
	}
}

func TestGeminiContinuationKeepsTheLevelOfItsStart(t *testing.T) {
	var levels []string
	r := newRig(t, Options{Transport: transportFunc(func(out *http.Request) (*http.Response, error) {
		body, err := io.ReadAll(out.Body)
		levels = append(levels, gjson.GetBytes(body, "generationConfig.thinkingConfig.thinkingLevel").Str)
		reply := fmt.Sprintf(`{"candidates":[{"finishReason":"CONTINUATION","continuationToken":"token%d"}]}`, len(levels))
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(reply))}, err
	})})
	for _, token := range []string{``, `"continuationToken":"token1",`, `"continuationToken":"token2",`, `"continuationToken":"another",`} {
		r.post("/v1beta/models/gemini-4-neon:generateContent", geminiBody("medium go", `"thinkingLevel":"HIGH"`, token))
	}
	if want := []string{"MEDIUM", "MEDIUM", "MEDIUM", "HIGH"}; !slices.Equal(levels, want) {
		t.Errorf("sent %v, want %v", levels, want)
	}
}

func TestGeminiKeyInTheQueryIsForwardedAndNeverKept(t *testing.T) {
	const key = "dummy-key-in-the-query"
	const path = "/v1beta/models/gemini-3.8-flash:generateContent?key=" + key
	body := geminiBody("low go", `"thinkingLevel":"HIGH"`, "")
	var down atomic.Bool
	r := newRig(t, Options{Transport: transportFunc(func(out *http.Request) (*http.Response, error) {
		if down.Load() {
			return nil, &url.Error{Op: "Post", URL: out.URL.String(), Err: io.EOF}
		}
		return http.DefaultTransport.RoundTrip(out)
	})})
	r.restart("upstream=gemini=" + r.provider.URL)
	if r.post(path, body); r.last().Query != "key="+key {
		t.Errorf("the query arrived as %q", r.last().Query)
	}
	down.Store(true)
	got := r.post(path, body)
	if failure := gjson.Get(got.body, "error"); failure.Get("code").Int() != http.StatusBadGateway || failure.Get("status").Str != "UNAVAILABLE" {
		t.Errorf("the error is not in Google's shape: %s", got.body)
	}
	r.restart()
	files, _ := filepath.Glob(filepath.Join(r.home, "*.*"))
	kept := got.body
	for _, file := range files {
		content, _ := os.ReadFile(file)
		kept += string(content)
	}
	if strings.Contains(kept, key) || !strings.Contains(kept, "gemini-3.8-flash") {
		t.Errorf("want the record without the key in %v", files)
	}
}
