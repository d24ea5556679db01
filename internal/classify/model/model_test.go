package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

type unsure struct{}

func (unsure) Classify(context.Context, classify.Input) (classify.Verdict, error) {
	return classify.Verdict{Effort: classify.Probabilities{XHigh: 1}, Sufficient: 0.1, Continues: 0.9, Unfamiliar: true}, nil
}

// through charges a dollar for each token that is not read from a cache.
func through(asker Asker) *Classifier {
	return &Classifier{Asker: asker, Embedded: unsure{}, Price: func(_ string, u step.Usage) float64 { return float64(u.Input + u.Output) }}
}

func hostAt(t *testing.T, path string, handle http.HandlerFunc) Host {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	address, _ := url.Parse(server.URL + path)
	return Host{URL: address}
}

func briefOf(err error) string {
	if failure, is := errors.AsType[*classify.Failure](err); is {
		return failure.Brief
	}
	return fmt.Sprint(err)
}

func TestOnlyAReplyThatOpensWithOneLevelCounts(t *testing.T) {
	for want, replies := range map[level.Level][]string{
		level.Low:    {"low", " Low.\r\n", "**LOW**", `"low"`, "Answer: low", "low effort", "<think>high?</think>\nlow", "low\n\nIt is not high."},
		level.Medium: {"medium - a local edit", "`medium`"},
		level.High:   {"High, as the cause is unknown"},
		level.XHigh:  {"xhigh", "X-High", "extra high"},
		level.Unset: {
			"", "max", "low, medium, high or xhigh", "Low-level code is", "lower", "High availability needs", "<think>low",
			"The bug is in the high score table.",
		},
	} {
		for _, reply := range replies {
			if got := readLevel(reply); got != want {
				t.Errorf("%q gave %v, want %v", reply, got, want)
			}
		}
	}
}

func TestAHostIsAskedInItsOwnDialect(t *testing.T) {
	const key = "an-odd-key"
	for path, c := range map[string]struct{ route, header, system, reply string }{
		"/": {"/v1/chat/completions", "Authorization", "messages.0.content", `{"model":"m-1","choices":[{"message":{"content":"low"}}],
			"usage":{"prompt_tokens":9,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":4}}}`},
		"/x/v1/messages": {"/x/v1/messages", "X-Api-Key", "system", `{"model":"m-1","content":[{"type":"thinking"},{"type":"text","text":"low"}],
			"usage":{"input_tokens":5,"cache_read_input_tokens":4,"output_tokens":1}}`},
	} {
		host := hostAt(t, path, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			sent := gjson.ParseBytes(body)
			turn := sent.Get(`messages.#(role=="user").content`).Str
			if r.URL.Path != c.route || !strings.HasSuffix(r.Header.Get(c.header), key) || sent.Get(c.system).Str != instructions || sent.Get("model").Str != "m" {
				t.Errorf("%s got %v %s", r.URL.Path, r.Header, body)
			}
			if strings.Contains(turn, key) || strings.Contains(turn, "hunter2") || !strings.Contains(turn, "Shall I?") || len(turn) > promptChars+previousChars {
				t.Errorf("want the turn redacted and cut, got %s", turn)
			}
			_, _ = io.WriteString(w, c.reply)
		})
		host.Model, host.KeyName, host.Key = "m", "KEY", key+"\r\n"
		verdict, err := through(host).Classify(t.Context(), classify.Input{
			Prompt: "use " + key + strings.Repeat(" and more", 2000), PreviousPrompt: "DB_PASSWORD=hunter2hunter2", PreviousAnswer: "Shall I?",
		})
		if call := verdict.Call; err != nil || verdict.Level(0) != level.Low || call.Model != "m-1" || call.Cost != 6 || call.InputTokens != 9 {
			t.Errorf("%s gave %+v, %v", path, verdict, err)
		}
		if verdict.Unfamiliar || verdict.Sufficient != 0.1 || verdict.Continues != 0.9 {
			t.Errorf("want the model's level with the embedded classifier's view of the context, got %+v", verdict)
		}
	}
}

// These cases only build requests: none is sent.
func TestEachSpellingOfAnAddressFindsItsRoute(t *testing.T) {
	for given, want := range map[string]string{
		"http://localhost:11434/v1/":              "http://localhost:11434/v1/chat/completions max_tokens",
		"https://host.example/v1beta/openai":      "https://host.example/v1beta/openai/chat/completions max_tokens",
		"https://host.example/a/chat/completions": "https://host.example/a/chat/completions max_tokens",
		"https://api.openai.com":                  "https://api.openai.com/v1/chat/completions max_completion_tokens",
		"https://api.anthropic.com":               "https://api.anthropic.com/v1/messages max_tokens",
	} {
		address, _ := url.Parse(given)
		got, body := Host{URL: address}.Request(Question{})
		if got += " " + gjson.GetBytes(body, "@keys.0").Str; got != want {
			t.Errorf("%s gave %s, want %s", given, got, want)
		}
	}
}

func TestEachFaultOfAHostIsNamed(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		cost       float64
	}{
		{307, "", "redirect", 0},
		{401, "secret", "key rejected", 0},
		{404, "secret", "http 404", 0},
		{503, "secret", "http 503", 0},
		{200, "<html>secret", "bad answer", 0},
		{200, `{"choices":[{"message":{"content":"secret"}}],"usage":{"prompt_tokens":3}}`, "bad answer", 3},
	} {
		_, err := through(hostAt(t, "", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})).Classify(t.Context(), classify.Input{Prompt: "p"})
		failure, _ := errors.AsType[*classify.Failure](err)
		if briefOf(err) != c.want || failure.Cost != c.cost || strings.Contains(failure.Advice, "secret") {
			t.Errorf("%d %s gave %#v, want %s", c.status, c.body, err, c.want)
		}
	}

	host := hostAt(t, "", func(http.ResponseWriter, *http.Request) { t.Error("a request went out with no key") })
	host.KeyName = "KEY"
	if _, err := through(host).Classify(t.Context(), classify.Input{}); briefOf(err) != "no API key" {
		t.Errorf("an empty variable gave %v", err)
	}
}

func TestTheRelayWaitsTwoSecondsAtMost(t *testing.T) {
	for want, result := range map[string]*Result{
		"<nil>":       {Reply: Reply{Text: "high"}},
		"http 429":    {Unanswered: "api-error", Status: 429},
		"unreachable": {Unanswered: "api-error"},
		"refused":     {Unanswered: "refused"},
		"bad answer":  {Unanswered: "empty-reply"},
		"timeout":     nil,
		"not asked":   nil,
	} {
		synctest.Test(t, func(t *testing.T) {
			relay, started := NewRelay(), time.Now()
			if want != "not asked" {
				go func() {
					if errand, _ := relay.Next(t.Context()); result != nil && errand.Model == DefaultClientModel && errand.TimeoutMS == 2000 {
						relay.Settle(errand.ID, *result)
						relay.Settle(errand.ID, Result{})
					}
				}()
			}
			_, err := through(Client{Relay: relay}).Classify(t.Context(), classify.Input{Prompt: "p"})
			if waited := time.Since(started); briefOf(err) != want || waited > 2*time.Second {
				t.Errorf("got %s after %s, want %s", briefOf(err), waited, want)
			}
		})
	}
}

func TestAReleaseEndsOneWaitWhicheverComesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		relay := NewRelay()
		waited := func() time.Duration {
			start := time.Now()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			relay.Next(ctx)
			return time.Since(start)
		}
		relay.Release()
		relay.Release()
		early := waited()
		time.AfterFunc(time.Second, relay.Release)
		if late, none := waited(), waited(); early != 0 || late != time.Second || none != time.Minute {
			t.Errorf("waited %v after a release, %v for one, and %v without", early, late, none)
		}
	})
}
