package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

const (
	codexChore = "commit this"
	codexHard  = "The scheduler deadlocks under load about once an hour. Find the root cause of the race and redesign the locking."
)

// codexAt returns a routed Codex whose config.toml holds a model and a level.
func codexAt(t *testing.T, codex harness.Codex, model, saved string, flags ...string) harness.Codex {
	t.Helper()
	codexConfigure(t, codex, fmt.Sprintf("model = %q\nmodel_reasoning_effort = %q\n", model, saved))
	return codex.Routed(append([]string{"--mode", "enforce"}, flags...)...)
}

func codexConfigure(t *testing.T, codex harness.Codex, lines string) {
	t.Helper()
	path := filepath.Join(codex.Home, "config.toml")
	rest, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, append([]byte(lines), rest...), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// overBothTransports runs a test against a provider that takes WebSockets, and one that makes Codex fall back.
func overBothTransports(t *testing.T, test func(*testing.T, *harness.World)) {
	for name, sockets := range map[string]bool{"HTTP": false, "WebSocket": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			if sockets {
				w.Provider.AcceptSockets()
			}
			test(t, w)
			if others := w.Provider.Requests().Of(standin.Main).Where(func(r *standin.Request) bool { return r.Socket != sockets }); len(others) > 0 {
				t.Errorf("these took the other transport:\n%s", others)
			}
		})
	}
}

// withoutSide returns the log without side requests, such as a WebSocket's warm-up.
func withoutSide(w *harness.World) []harness.LogLine {
	return slices.DeleteFunc(w.Log(), func(line harness.LogLine) bool { return gjson.Get(line.JSON, "loop").Str == "side" })
}

// assertCodexLog checks that the log tells what reached the wire, and has these deliveries for the main loop.
func assertCodexLog(t *testing.T, w *harness.World, deliveries ...string) {
	t.Helper()
	w.AssertClean()
	var sent, delivered []string
	for _, line := range w.Log() {
		if line.Cache == "miss" {
			t.Errorf("the log has a miss: %s", line.JSON)
		}
		if gjson.Get(line.JSON, "loop").Str == "main" {
			sent, delivered = append(sent, line.Sent), append(delivered, line.Delivery)
		}
	}
	w.AssertLevels(sent...)
	if !slices.Equal(delivered, deliveries) {
		t.Errorf("deliveries are %v, want %v", delivered, deliveries)
	}
}

func TestCodexChangesLevelInBandOverTurnsAndAResume(t *testing.T) {
	t.Parallel()
	for name, login := range map[string]func(*harness.World) harness.Codex{
		"API key": (*harness.World).Codex, "ChatGPT": (*harness.World).CodexWithChatGPT,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			w.Provider.On(codexHard, standin.Shell("cat notes.txt"), standin.Say("Fixed."))
			codex := codexAt(t, login(w), "gpt-6.1-sol", "high")
			engine := codex.AppServer()
			engine.Ask(codexHard)
			engine.Ask(codexChore)
			engine.Ask(codexHard)
			engine.Close().OK()
			codex.Resume(codexChore)

			w.AssertLevels("high", "high", "low", "high", "high", "low")
			assertCodexLog(t, w, "none", "none", "in-band", "in-band", "none", "in-band")
			last := w.Provider.Requests().Of(standin.Main)[5]
			if last.TopLevel != "high" || (last.Header.Get("Content-Encoding") == "zstd") != (name == "ChatGPT") {
				t.Errorf("top level %s, sent as %q", last.TopLevel, last.Header.Get("Content-Encoding"))
			}
			line := w.Log()[5].JSON
			if gjson.Get(line, "dir").Str != w.Project || gjson.Get(line, "rate_limits").Exists() != (name == "ChatGPT") {
				t.Errorf("wrong directory or rate limits: %s", line)
			}
			assertNothingHolds(t, w.EffortHome, strings.TrimPrefix(last.Header.Get("Authorization"), "Bearer "))
		})
	}
}

func assertNothingHolds(t *testing.T, dir, secret string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, []byte(secret)) {
			t.Errorf("%s holds the credential", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestCodexHoldsATopLevelChangeOverTurnsAndAResume(t *testing.T) {
	t.Parallel()
	overBothTransports(t, func(t *testing.T, w *harness.World) {
		w.Provider.On(codexHard, standin.Shell("cat notes.txt"), standin.Say("Fixed."))
		codex := codexAt(t, w.Codex(), "gpt-5.5", "medium", "--floor", "medium")
		engine := codex.AppServer()
		engine.Ask(codexHard)
		engine.Ask(codexChore)
		engine.Close().OK()
		codex.Resume(codexChore)

		w.AssertLevels("high", "high", "high", "high")
		assertCodexLog(t, w, "cold", "none", "held", "held")
	})
}

func TestCodexOwnUpdatesWinAndAreNeverDoubled(t *testing.T) {
	t.Parallel()
	overBothTransports(t, func(t *testing.T, w *harness.World) {
		engine := codexAt(t, w.Codex(), "gpt-6.1-sol", "high").AppServer()
		engine.Ask(codexChore)
		engine.AskAt("xhigh", codexChore)
		// Back at the usual level the router picks again, and has to rewrite Codex's own item.
		engine.AskAt("high", codexChore)
		engine.Ask(codexHard)
		engine.Close().OK()

		w.AssertLevels("low", "xhigh", "low", "high")
		assertCodexLog(t, w, "cold", "none", "in-band", "in-band")
	})
}

func TestCodexInShadowModeSendsNothingOfOurs(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	codex := codexAt(t, w.CodexWithChatGPT(), "gpt-6.1-sol", "high", "--mode", "shadow")
	codex.Ask(codexChore)
	codex.Resume(codexChore)

	w.AssertLevels("high", "high")
	assertCodexLog(t, w, "none", "none")
	for i, r := range w.Provider.Requests().Of(standin.Main) {
		if r.TopLevel != "high" || slices.Contains(r.InBand, "low") || w.Log()[i].Wanted != "low" {
			t.Errorf("want low logged and high sent: %s\n%s", r, w.Log()[i].JSON)
		}
	}
}

func TestCodexKeepsALevelNamedOnItsCommandLine(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	codexAt(t, w.Codex(), "gpt-6.1-sol", "high").Ask(codexChore, `--config=model_reasoning_effort="high"`)

	w.AssertLevels("high")
	if line := w.Log()[0].JSON; gjson.Get(line, "source").Str != "hand" {
		t.Errorf("want the level set by hand: %s", line)
	}
}

func TestCodexIsRaisedAfterFailedTools(t *testing.T) {
	t.Parallel()
	// One model has code mode and takes updates. The other has classic tools, and pays for its change.
	for model, delivery := range map[string]string{"gpt-6.1-sol": "in-band", "gpt-5.5": "paid"} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			overBothTransports(t, func(t *testing.T, w *harness.World) {
				w.Provider.On(codexChore, standin.Shell("exit 1"), standin.Shell("cat missing.txt"), standin.Shell("exit 2"), standin.Say("It fails."))
				codexAt(t, w.Codex(), model, "low", "--shift-budget", "inf").Ask(codexChore)

				w.AssertLevels("low", "low", "low", "medium")
				if line := withoutSide(w)[3]; line.Delivery != delivery || gjson.Get(line.JSON, "failures").Int() != 2 {
					t.Errorf("want two failures and delivery %s: %s", delivery, line.JSON)
				}
			})
		})
	}
}

func TestCodexKeepsItsLevelForASubagentWhoseTaskIsHidden(t *testing.T) {
	t.Parallel()
	overBothTransports(t, func(t *testing.T, w *harness.World) {
		w.Provider.On(codexChore, standin.Delegate("look through the notes"))
		codexAt(t, w.Codex(), "gpt-6.1-sol", "high").Ask(codexChore)

		w.AssertClean()
		requests := w.Provider.Requests()
		main, sub := slices.Compact(requests.Of(standin.Main).Levels()), requests.Of(standin.Subagent).Levels()
		if !slices.Equal(main, []string{"low"}) || !slices.Equal(sub, []string{"high"}) {
			t.Errorf("the main loop ran at %v and the subagent at %v", main, sub)
		}
		if audited := gjson.Get(w.Effort("audit", "--json").OK().Stdout, "totals.requests").Int(); int(audited) != len(requests.Of(standin.Main))+len(sub) {
			t.Errorf("the audit counts %d requests of:\n%s", audited, requests)
		}
		log := withoutSide(w)
		for _, line := range log {
			if line.Conversation != log[0].Conversation || (gjson.Get(line.JSON, "loop").Str == "subagent") != (line.Sent == "high") {
				t.Errorf("wrong conversation or loop: %s", line.JSON)
			}
		}
	})
}

func TestCodexCompactionKeepsTheCacheAndThenStartsCold(t *testing.T) {
	t.Parallel()
	overBothTransports(t, func(t *testing.T, w *harness.World) {
		engine := codexAt(t, w.Codex(), "gpt-6.1-sol", "high").AppServer()
		engine.Ask(codexChore)
		engine.Ask(codexHard)
		engine.Compact()
		engine.Ask(codexChore)
		engine.Close().OK()

		w.AssertLevels("low", "high", "low")
		assertCodexLog(t, w, "cold", "in-band", "cold")
		if compaction := w.Provider.Requests().Of(standin.Compaction); len(compaction) != 1 || compaction[0].Cache != standin.Hit {
			t.Errorf("want one compaction that hits the cache:\n%s", compaction)
		}
	})
}

func TestCodexIsRoutedToWhereItWouldHaveGone(t *testing.T) {
	t.Parallel()
	const provider = `{name="own",base_url="%s/v1",requires_openai_auth=true}`
	cases := map[string]struct{ config, flag string }{
		"base URL in the config": {config: `openai_base_url = "%s/v1"`},
		"base URL as a flag":     {flag: `openai_base_url=%s/v1`},
		"provider in the config": {config: "model_provider = \"own\"\nmodel_providers.own = " + provider},
		"provider as a flag":     {config: `model_provider = "own"`, flag: "model_providers.own=" + provider},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := harness.New(t)
			codexConfigure(t, w.Codex(), strings.ReplaceAll(c.config, "%s", w.Provider.URL)+"\nmodel_reasoning_effort = \"high\"\n")
			args := []string{"run", "--mode", "enforce", "codex", "exec", codexChore}
			if c.flag != "" {
				args = append(args, "-c", fmt.Sprintf(c.flag, w.Provider.URL))
			}
			// With no exception for loopback, the world's HTTP proxy would swallow the hop to effort.
			w.Unsetenv("NO_PROXY")
			w.Unsetenv("no_proxy")
			w.Effort(args...).OK()
			w.AssertLevels("low")
		})
	}
}

func TestThePreviousCodexIsRouted(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Swap("codex", "codex-previous")
	engine := codexAt(t, w.Codex(), "gpt-6.1-sol", "high").AppServer()
	engine.Ask(codexChore)
	engine.Ask(codexHard)

	assertCodexTold(t, engine.Close().OK(), "effort: ran at low", "effort: ran at high")
	w.AssertLevels("low", "high")
	assertCodexLog(t, w, "cold", "in-band")
}

func TestAForkedCodexThreadKeepsItsEditsAndItsState(t *testing.T) {
	t.Parallel()
	overBothTransports(t, func(t *testing.T, w *harness.World) {
		engine := codexAt(t, w.Codex(), "gpt-6.1-sol", "high").AppServer()
		engine.Ask(codexHard)
		engine.Ask(codexChore)
		engine.Thread = engine.Call("thread/fork", map[string]any{"threadId": engine.Thread}).Get("thread.id").Str
		engine.Ask(codexChore)
		engine.Close().OK()

		// A fork has a prompt_cache_key of its own, so its cache is not ours to keep.
		w.AssertLevels("high", "low", "low")
		if log := withoutSide(w); log[2].Conversation == log[0].Conversation || log[2].Delivery != "none" || gjson.Get(log[2].JSON, "turn").Int() != 3 {
			t.Errorf("want the third turn of a new conversation, with no new change: %s", log[2].JSON)
		}
		if main := w.Provider.Requests().Of(standin.Main); main[2].Get("prompt_cache_key").Str == main[1].Get("prompt_cache_key").Str {
			t.Error("the fork shares its parent's cache key, so it should be priced as warm")
		}
	})
}

func TestCodexKeepsEveryEditWhenItsSocketBreaks(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Provider.AcceptSockets()
	w.Provider.On(codexHard, standin.Shell("cat notes.txt"), standin.Break(), standin.Say("Fixed."))
	codex := codexAt(t, w.CodexWithChatGPT(), "gpt-6.1-sol", "high", "--verbosity", "2")
	engine := codex.AppServer()
	engine.Ask(codexChore)
	engine.Ask(codexHard)
	engine.Ask(codexChore)
	engine.Close().OK()
	codex.Resume(codexChore)

	w.AssertClean()
	w.AssertLevels("low", "high", "high", "high", "low", "low")
	for i, r := range w.Provider.Requests().Of(standin.Main) {
		if !r.Socket || bytes.Count(r.History, []byte("Answer length")) != 1 || i > 0 && r.Cache != standin.Hit {
			t.Errorf("want a frame that has the verbosity text once and hits the cache: %s", r)
		}
	}
	if line := w.Log()[0].JSON; !gjson.Get(line, "rate_limits").Exists() {
		t.Errorf("want the handshake's rate limits: %s", line)
	}
}

func TestCodexPlanModeIsNotALevelSetByHand(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Provider.AcceptSockets()
	w.Provider.On(codexHard, standin.Say("Here is the plan."))
	terminal := codexAt(t, w.Codex(), "gpt-6.1-sol", "high").Terminal()
	// Codex draws its composer before the thread exists, and drops this key until then.
	w.Eventually("Codex to warm its thread up", func() bool { return len(w.Provider.Requests().Of(standin.WarmUp)) > 0 })
	terminal.WaitFor("Sol high")
	terminal.Press("BTab")
	terminal.WaitFor("medium")
	terminal.Submit(codexHard)
	terminal.WaitFor("Here is the plan.")
	terminal.Submit("/exit")
	terminal.Wait()

	w.AssertLevels("high")
	for _, line := range w.Log() {
		if got := gjson.Get(line.JSON, "[loop,client_level,source]").Raw; strings.HasPrefix(got, `["main"`) && got != `["main","medium","auto"]` {
			t.Errorf("want an automatic pick over plan mode's medium: %s", line.JSON)
		}
	}
}
