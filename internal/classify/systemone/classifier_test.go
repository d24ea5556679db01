package systemone_test

import (
	"errors"
	"math"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"effort/internal/classify"
	"effort/internal/classify/systemone"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/support/redact"
	"effort/internal/testkit/standin/judge"
)

type odds = map[string]float64

func connect(t *testing.T, profile judge.Profile, options systemone.Options) (*systemone.Classifier, *judge.Server) {
	t.Helper()
	server := judge.New(t, profile)
	server.Say(judge.Level("low"))
	address, _ := url.Parse(server.URL)
	if options.Timeout == 0 {
		options.Timeout = time.Minute
	}
	return systemone.New(&systemone.Client{URL: address, Model: "m", Key: systemone.Key{Given: judge.Key}}, options), server
}

// filled has the same text in every place that takes one.
func filled(text string) (classify.Input, classify.View) {
	exchange := classify.Exchange{Prompt: text, Answer: text}
	evidence := slices.Repeat([]classify.Evidence{{Path: "a.go", Text: text}}, 5)
	return classify.Input{Prompt: text, PreviousPrompt: text, PreviousAnswer: text, Background: classify.Background{
			Older: slices.Repeat([]classify.Exchange{exchange}, 3), LastTurn: classify.TurnSummary{Requests: 3, FailedTools: 1},
			Task: classify.Task{Exchange: exchange, Level: level.High, Evidence: evidence}, Evidence: evidence,
		}}, classify.View{
			Prompt: text, Input: []string{text}, Replies: slices.Repeat([]string{text}, 6), Offered: []level.Level{level.Low, level.High},
			Calls: append(slices.Repeat([]step.Tool{{Name: "old", Input: text, Output: text}}, 5), step.Tool{Name: "newest", Output: text}),
		}
}

func TestTheLargestRequestsFitEveryServerAndAnyBudget(t *testing.T) {
	for _, profile := range judge.Profiles {
		for text, budget := range map[string]int{"🙂\x01": 0, "<語\x02": systemone.MinBudget} {
			classifier, server := connect(t, profile, systemone.Options{Budget: budget})
			in, view := filled(strings.Repeat(text, 7000))
			_, err := classifier.Classify(t.Context(), in)
			_, stepErr := classifier.Checkpoint(t.Context(), view)
			if err := errors.Join(err, stepErr); err != nil {
				t.Fatalf("%s: %v", profile.Name, err)
			}
			requests := server.Requests()
			for _, request := range requests {
				if size := len(request.State("@this").Raw); request.Refusal != "" || budget > 0 && size > budget || request.State("prompt").Str == "" {
					t.Errorf("%s got a state of %d bytes: %s", profile.Name, size, request.Refusal)
				}
			}
			if !strings.Contains(requests[len(requests)-1].State("tool_calls").Raw, "newest") {
				t.Errorf("%s: the view lost its newest call", profile.Name)
			}
		}
	}
}

func TestEachTextKeepsBothEndsWithinItsLimit(t *testing.T) {
	classifier, server := connect(t, judge.Jev, systemone.Options{Single: true})
	in, _ := filled("start " + strings.Repeat("é ", 5000) + "end")
	if _, err := classifier.Classify(t.Context(), in); err != nil {
		t.Fatal(err)
	}
	request := server.Requests()[0]
	for path, limit := range map[string]int{
		"prompt": 4000, "previous_exchange.prompt": 1000, "previous_exchange.answer": 1000, "older_exchanges.1.answer": 500,
		"evidence.3.text": 1600, "previous_task.prompt": 1500, "previous_task.answer": 1200, "previous_task.evidence.0.text": 1600,
	} {
		if text := request.State(path).Str; utf8.RuneCountInString(text) != limit || !strings.HasPrefix(text, "start") || !strings.HasSuffix(text, "end") {
			t.Errorf("%s has %d characters, want %d from both ends", path, utf8.RuneCountInString(text), limit)
		}
	}
	if counts := gjson.Get(request.Body, "[state.evidence.#,state.older_exchanges.#,questions.effort.criteria.@keys]").Raw; counts != `[4,2,["low","medium","high","xhigh"]]` {
		t.Errorf("the evidence, the older exchanges and the options are %s", counts)
	}
}

func TestSecretsAndCredentialFilesAreNeverSent(t *testing.T) {
	classifier, server := connect(t, judge.Jev, systemone.Options{})
	in, view := filled("password=private1 and " + judge.Key)
	in.Background.Evidence = []classify.Evidence{{Path: "src", Text: "src/a.go:1:kept\nsrc/.env.local:2:DB=private\nsrc/.env-3-HOST=private\n"}}
	for _, path := range []string{".env", `C:\Users\me\.aws\config`, "deploy/id_rsa", "prod.tfvars", "TLS.PEM", "gcp-credentials.json", ".npmrc"} {
		in.Background.Evidence = append(in.Background.Evidence, classify.Evidence{Path: path, Text: "private"})
	}
	view.Calls = append(view.Calls, step.Tool{Name: "write", Input: `{"path":"app/.env","content":"private"}`})
	_, err := classifier.Classify(t.Context(), in)
	_, stepErr := classifier.Checkpoint(t.Context(), view)
	if err := errors.Join(err, stepErr); err != nil {
		t.Fatal(err)
	}
	for _, request := range server.Requests() {
		if strings.Contains(request.Body, "private") || strings.Contains(request.Body, judge.Key) {
			t.Errorf("a secret was sent: %s", request.State("@this"))
		}
	}
	if got := server.Requests()[0].State("evidence.#.text").Raw; got != `["src/a.go:1:kept\n"]` {
		t.Errorf("the evidence is %s", got)
	}
}

func TestTheEnsembleAveragesAndTrustsTheFullestContext(t *testing.T) {
	classifier, server := connect(t, judge.VLLM, systemone.Options{})
	fullest := judge.Level("high").With("relation", "continuation").With("context", odds{"sufficient": 0.9, "missing_scope": 0.1})
	server.Script(func(r judge.Request) judge.Reply {
		if r.State("last_turn").Exists() {
			return fullest
		}
		return judge.Level("low").With("context", "missing_target")
	})
	in, _ := filled("text")
	verdict, err := classifier.Classify(t.Context(), in)
	if err != nil || len(server.Take()) != 3 || math.Abs(verdict.Effort.Low-2.0/3) > 1e-9 || verdict.Sufficient != 0.9 || verdict.Continues != 1 ||
		verdict.Call.Variants["outcome"].High != 1 || verdict.Call.InputTokens == 0 {
		t.Errorf("got %+v, %v", verdict, err)
	}

	server.Script(func(r judge.Request) judge.Reply {
		if r.State("last_turn").Exists() {
			return judge.Reply{Status: 503}
		}
		return judge.Level("low")
	})
	if verdict, err = classifier.Classify(t.Context(), in); err != nil || verdict.Effort.Low != 1 || verdict.Sufficient != 0 {
		t.Errorf("without the fullest context: %+v, %v", verdict, err)
	}

	server.Take()
	if _, err = classifier.Classify(t.Context(), classify.Input{Prompt: "first"}); err != nil || len(server.Take()) != 1 {
		t.Errorf("identical bodies were not sent once: %v", err)
	}
}

func TestEveryFailureIsPlainAndHoldsNeitherKeyNorPrompt(t *testing.T) {
	elsewhere := judge.New(t, judge.Ollama)
	small := func(p judge.Profile) judge.Profile { p.MaxTokens = 100; return p }
	for name, c := range map[string]struct {
		profile judge.Profile
		reply   judge.Reply
		key     redact.Secret
		brief   string
	}{
		"no key":               {judge.Jev, judge.Reply{}, "", "no API key"},
		"wrong key":            {judge.OpenRouter, judge.Reply{}, "judge-dummy-wrong", "key rejected"},
		"key with a space":     {judge.Jev, judge.Reply{}, "Bearer " + judge.Key, "bad key"},
		"redirect":             {judge.Jev, judge.Reply{Location: elsewhere.URL + "/v1/systemone"}, judge.Key, "redirect"},
		"hang":                 {judge.Jev, judge.Hang(), judge.Key, "timeout"},
		"rate limit":           {judge.Jev, judge.Reply{Status: 429}, judge.Key, "http 429"},
		"echoing refusal":      {judge.Jev, judge.Reply{Status: 422}, judge.Key, "http 422"},
		"large for Jev":        {small(judge.Jev), judge.Reply{}, judge.Key, "state too large"},
		"large for Ollama":     {small(judge.Ollama), judge.Reply{}, "", "state too large"},
		"large for llama.cpp":  {small(judge.LlamaCpp), judge.Reply{}, "", "state too large"},
		"not JSON":             {judge.Jev, judge.Reply{Raw: "<html>"}, judge.Key, "bad answer"},
		"no probabilities":     {judge.Jev, judge.Reply{Raw: `{"answers":{"effort":{"choice":"low"}}}`}, judge.Key, "bad answer"},
		"a sum of 0.9":         {judge.Jev, judge.Level("").With("effort", odds{"low": 0.9}), judge.Key, "bad answer"},
		"a negative among one": {judge.Jev, judge.Level("").With("effort", odds{"low": 1.5, "high": -0.5}), judge.Key, "bad answer"},
	} {
		t.Run(name, func(t *testing.T) {
			var options systemone.Options
			if c.reply.Hold != nil {
				options.Timeout = 20 * time.Millisecond
			}
			classifier, server := connect(t, c.profile, options)
			classifier.Client.Key.Given = c.key
			server.Say(c.reply)
			_, err := classifier.Classify(t.Context(), classify.Input{Prompt: "private words"})
			failure, is := errors.AsType[*classify.Failure](err)
			if !is || failure.Brief != c.brief || strings.Contains(failure.Advice, "private") || strings.Contains(failure.Advice, "judge-dummy") {
				t.Errorf("got %#v, want the failure %q", err, c.brief)
			}
		})
	}
	if len(elsewhere.Requests()) > 0 {
		t.Error("the redirect was followed")
	}
}

func TestScenarios(t *testing.T) {
	t.Run("stand-in", func(t *testing.T) {
		classifier, server := connect(t, judge.Jev, systemone.Options{})
		server.Script(func(r judge.Request) judge.Reply {
			if strings.Contains(r.Body, "deadlock") {
				return judge.Level("xhigh")
			}
			return judge.Level("low")
		})
		runScenarios(t, classifier)
	})
	t.Run("live", func(t *testing.T) {
		address, model, key := judge.Live(t, systemone.DefaultURL, systemone.DefaultModel)
		client := &systemone.Client{URL: address, Model: model, Key: systemone.Key{Given: key}}
		runScenarios(t, systemone.New(client, systemone.Options{Timeout: time.Minute}))
	})
}

// runScenarios asks only for what any competent judge would say.
func runScenarios(t *testing.T, classifier *systemone.Classifier) {
	t.Helper()
	const hard = "The scheduler deadlocks about once an hour. Find the race and redesign the locking."
	largest, view := filled(strings.Repeat("ordinary words ", 1000))
	for name, c := range map[string]struct {
		in    classify.Input
		check func(classify.Verdict) bool
	}{
		"a chore":      {classify.Input{Prompt: "run git status"}, func(v classify.Verdict) bool { return v.Level(0) <= level.Medium }},
		"a hard fault": {classify.Input{Prompt: hard}, func(v classify.Verdict) bool { return v.Level(0) >= level.High }},
		"an approval": {
			classify.Input{Prompt: "yes", PreviousPrompt: hard, PreviousAnswer: "Shall I redesign the lock order?"},
			func(v classify.Verdict) bool { return v.Level(0) >= level.High },
		},
		"the largest state": {largest, func(v classify.Verdict) bool { return len(v.Call.Variants) == 3 && v.Call.Doubt == nil }},
	} {
		verdict, err := classifier.Classify(t.Context(), c.in)
		if t.Logf("%s: %s from %s in %.0f ms", name, verdict.Level(0), verdict.Call.Model, verdict.Call.LatencyMS); err != nil || !c.check(verdict) {
			t.Errorf("%s: %+v, %v", name, verdict, err)
		}
	}
	if reading, err := classifier.Checkpoint(t.Context(), view); err != nil || !slices.Contains(view.Offered, reading.Level) {
		t.Errorf("the largest view: %+v, %v", reading, err)
	}
}
