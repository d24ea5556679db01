package standin

import (
	"slices"
	"testing"
	"time"
)

func stoppedClock() Option { return WithClock(func() time.Time { return time.Unix(1_800_000_000, 0) }) }

func TestWhatKeepsAndLosesTheCache(t *testing.T) {
	claude := func(t *testing.T, s *Server) *chat { return newClaudeChat(t, s, "claude-opus-5") }
	gpt := func(t *testing.T, s *Server) *chat { return newGPTChat(t, s, sol) }
	set := func(key string, value any) func(*chat) { return func(c *chat) { c.params[key] = value } }
	wait := func(d time.Duration) func(*chat) { return func(c *chat) { c.s.Advance(d) } }
	add := func(entries ...object) func(*chat) {
		return func(c *chat) { c.history = append(c.history, entries...) }
	}
	cases := []struct {
		name   string
		start  func(*testing.T, *Server) *chat
		change func(*chat)
		want   CacheResult
	}{
		{"claude: a marker", claude, add(marker("low")), Hit},
		{"claude: the default spelled out", claude, set("output_config", effort("high")), Hit},
		{"claude: the top level", claude, set("output_config", effort("low")), Miss},
		{"claude: thinking", claude, set("thinking", object{"type": "disabled"}), Miss},
		{"claude: system text", claude, set("system", longText+"Be brief."), Miss},
		{"claude: an earlier message", claude, func(c *chat) { c.history[0] = user("other") }, Miss},
		{"claude: past the lookback", claude, add(slices.Repeat([]object{user("a"), assistant("b")}, 10)...), Miss},
		{"claude: another model", claude, set("model", "claude-sonnet-5"), Cold},
		{"claude: four minutes", claude, wait(4 * time.Minute), Hit},
		{"claude: five minutes", claude, wait(5 * time.Minute), Cold},
		{"gpt: an update", gpt, add(update("low")), Hit},
		{"gpt: the top level", gpt, set("reasoning", effort("low")), Miss},
		{"gpt: verbosity", gpt, set("text", object{"verbosity": "low"}), Miss},
		{"gpt: an update put into the past", gpt, func(c *chat) { c.history = slices.Insert(c.history, 0, update("low")) }, Miss},
		{"gpt: an eviction", gpt, func(c *chat) { c.s.Queue(Reply{Uncached: true}) }, Miss},
		{"gpt: 29 minutes", gpt, wait(29 * time.Minute), Hit},
		{"gpt: 30 minutes", gpt, wait(30 * time.Minute), Cold},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			chat := c.start(t, New(t, stoppedClock()))
			first := chat.ask(user("one"))
			c.change(chat)
			second := chat.ask(user("two"))

			equal(t, "first", first.Cache, Cold)
			equal(t, "second", second.Cache, c.want)
			wantRead := 0
			if c.want == Hit {
				wantRead = first.Usage.Prompt()
			}
			reported := second.get("usage.cache_read_input_tokens").Int() + second.get("usage.input_tokens_details.cached_tokens").Int()
			equal(t, "tokens read", int(reported), wantRead)
			equal(t, "tokens written", second.Usage.CacheWrite, second.Usage.Prompt()-wantRead)
		})
	}
}

func TestOnlyClaudeCodeMayMoveTheTopLevelWithItsMarker(t *testing.T) {
	for beta, want := range map[string]CacheResult{claudeCodeMarkerBeta: Hit, markerBeta: Miss} {
		chat := newClaudeChat(t, New(t), opus)
		chat.beta(beta)
		chat.ask(user("one"), marker("medium"))
		chat.params["output_config"] = effort("low")
		equal(t, beta, chat.ask(user("two"), marker("low")).Cache, want)
	}
}

func TestAReadRenewsAnEntry(t *testing.T) {
	s := New(t, stoppedClock())
	chat := newClaudeChat(t, s, opus)
	chat.ask(user("one"))
	fork := slices.Clone(chat.history)

	s.Advance(4 * time.Minute)
	chat.ask(user("a side question"))
	s.Advance(4 * time.Minute)
	chat.history = fork
	equal(t, "cache", chat.ask(user("two")).Cache, Hit)
}

func TestLongLifetimes(t *testing.T) {
	s := New(t, stoppedClock())
	claude, gpt := newClaudeChat(t, s, opus), newGPTChat(t, s, sol)
	claude.params["cache_control"] = object{"type": "ephemeral", "ttl": "1h"}
	gpt.params["prompt_cache_options"] = object{"ttl": "12h"}
	for path, chat := range map[string]*chat{
		"usage.cache_creation.ephemeral_1h_input_tokens":                       claude,
		"usage.input_tokens_details.cache_write_tokens_details.ttl_12h_tokens": gpt,
	} {
		first := chat.ask(user("one"))
		equal(t, path, int(first.get(path).Int()), first.Usage.Prompt())
		s.Advance(59 * time.Minute)
		equal(t, "cache", chat.ask(user("two")).Cache, Hit)
	}
}

func TestAShortPromptIsCachedOnlyWhenScaledUp(t *testing.T) {
	for scale, want := range map[int]CacheResult{1: Cold, 1000: Hit} {
		chat := newClaudeChat(t, New(t, WithTokenScale(scale)), opus)
		chat.params["system"] = "Be brief."
		chat.ask(user("one"))
		equal(t, "cache", chat.ask(user("two")).Cache, want)
	}
}

func TestATopLevelChangeKeepsClaudesSystemPrompt(t *testing.T) {
	chat := newClaudeChat(t, New(t), opus)
	chat.params["system"] = []object{with(textBlock(longText), object{"cache_control": object{"type": "ephemeral"}})}
	first := chat.ask(user(longText))
	chat.params["output_config"] = effort("low")
	second := chat.ask(user("two"))

	equal(t, "cache", second.Cache, Miss)
	if read := second.Usage.CacheRead; read == 0 || read >= first.Usage.Prompt() {
		t.Errorf("read %d of %d tokens, want the system prompt alone", read, first.Usage.Prompt())
	}
}

func TestConversationsWithTheSameOpeningAreToldApart(t *testing.T) {
	s := New(t)
	a, b := newGPTChat(t, s, sol), newGPTChat(t, s, sol)
	firstA, firstB := a.ask(user("same")), b.ask(user("same"))
	equal(t, "a's parent", a.ask(user("two")).Parent, firstA.Request)
	equal(t, "b's parent", b.ask(user("two")).Parent, firstB.Request)
	equal(t, "misses", len(s.Requests().Misses()), 0)
}
