package standin

import (
	"slices"
	"strings"
	"testing"
)

const opus = "claude-opus-5-5"

func TestMessagesRefusals(t *testing.T) {
	hi := []object{user("hi")}
	marked := []object{user("hi"), marker("low")}
	breakpoints := slices.Repeat([]object{with(textBlock("a"), object{"cache_control": object{"type": "ephemeral"}})}, 4)
	cases := []struct {
		name, model string
		params      object
		headers     []string
		messages    []object
		want        string
	}{
		{name: "a marker", model: opus, messages: marked},
		{name: "Claude Code's beta", model: opus, headers: []string{"Anthropic-Beta", "a, " + claudeCodeMarkerBeta}, messages: marked},
		{name: "a dated model", model: "claude-haiku-4-5-20251001", messages: hi},
		{name: "no key", model: opus, headers: []string{"X-Api-Key", ""}, messages: hi, want: "x-api-key"},
		{name: "no version", model: opus, headers: []string{"Anthropic-Version", ""}, messages: hi, want: "anthropic-version"},
		{name: "no max_tokens", model: opus, params: object{"max_tokens": nil}, messages: hi, want: "max_tokens"},
		{name: "no messages", model: opus, want: "at least one message"},
		{name: "another provider's model", model: "gpt-5.5", messages: hi, want: "model: gpt-5.5"},
		{name: "no effort at all", model: "claude-haiku-4-5", params: object{"output_config": effort("low")}, messages: hi,
			want: "This model does not support the effort parameter."},
		{name: "no xhigh", model: "claude-sonnet-4-6", params: object{"output_config": effort("xhigh")}, messages: hi,
			want: "This model does not support effort level 'xhigh'. Supported levels: low, medium, high, max"},
		{name: "a bad level in a marker", model: opus, messages: []object{user("hi"), marker("minimal")}, want: "effort level 'minimal'"},
		{name: "no beta", model: opus, headers: []string{"Anthropic-Beta", "other"}, messages: marked,
			want: "messages.1.output_config: Extra inputs are not permitted"},
		{name: "no per-turn effort", model: "claude-sonnet-5", messages: marked, want: "requires a model that supports per-turn effort"},
		{name: "a stripped marker", model: opus, messages: []object{user("hi"), {"role": "system", "content": []any{}}},
			want: "messages.1: system content must contain at least one block"},
		{name: "a marker with thinking off", model: "claude-haiku-5-5", params: object{"thinking": object{"type": "disabled"}}, messages: marked,
			want: "effort cannot change when thinking is disabled"},
		{name: "xhigh with thinking off", model: "claude-opus-5", messages: hi,
			params: object{"thinking": object{"type": "disabled"}, "output_config": effort("xhigh")}, want: "thinking is disabled"},
		{name: "a budget on an adaptive model", model: opus, messages: hi,
			params: object{"thinking": object{"type": "enabled", "budget_tokens": 2000}}, want: "thinking.type.enabled"},
		{name: "a budget over max_tokens", model: "claude-haiku-4-5", messages: hi,
			params: object{"thinking": object{"type": "enabled", "budget_tokens": 8000}}, want: "must be greater than"},
		{name: "block_binding without its beta", model: opus, messages: hi,
			params: object{"thinking": object{"type": "adaptive", "block_binding": object{}}}, want: "block_binding"},
		{name: "a marker after the assistant", model: opus, messages: []object{user("hi"), assistant("yes"), marker("low")}, want: "prefill"},
		{name: "system text before a tool result", model: opus,
			messages: []object{user("hi"), toolUse("a"), system("note"), toolResult("a")}, want: "messages.2: role 'system'"},
		{name: "a system role on an old model", model: "claude-sonnet-4-6", messages: []object{user("hi"), system("note")}, want: "Unexpected role"},
		{name: "a call with no result", model: opus, messages: []object{user("hi"), toolUse("b"), toolResult("a")}, want: "without `tool_result`"},
		{name: "a result with no call", model: opus, messages: []object{toolResult("b")}, want: "unexpected `tool_use_id`"},
		{name: "five breakpoints", model: opus, params: object{"system": breakpoints}, messages: hi, want: "Found 5"},
		{name: "over 32 MB", model: opus, messages: []object{user(strings.Repeat("a", messagesBodyLimit))}, want: "maximum size"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			s := New(t)
			chat := newClaudeChat(t, s, c.model)
			chat.params, chat.headers = with(chat.params, c.params), append(chat.headers, c.headers...)
			assertError(t, chat.ask(c.messages...), c.want)
			equal(t, "refused", len(s.Requests().Refused()) == 1, c.want != "")
		})
	}
}

func TestAMarkerActsOnlyWithNewInput(t *testing.T) {
	loop := []object{user("hi"), toolUse("a"), toolResult("a"), marker("max")}
	cases := []struct {
		name               string
		messages           []object
		effective, dormant string
	}{
		{"no marker", []object{user("hi")}, "medium", ""},
		{"after the prompt", []object{user("hi"), marker("low")}, "low", ""},
		{"the latest wins", []object{user("hi"), marker("low"), marker("high")}, "high", ""},
		{"it holds", []object{user("hi"), marker("low"), assistant("ok"), user("more")}, "low", ""},
		{"before the prompt", []object{user("hi"), assistant("ok"), marker("low"), user("more")}, "low", ""},
		{"after a tool result it sleeps", loop, "medium", "max"},
		{"before a tool result it sleeps", []object{user("hi"), toolUse("a"), marker("max"), toolResult("a")}, "medium", "max"},
		{"then it takes the next turn", slices.Concat(loop, []object{assistant("ok"), user("more")}), "max", ""},
		{"unless that turn has its own", slices.Concat(loop, []object{assistant("ok"), user("more"), marker("low")}), "low", ""},
		{"text behind a result is input", []object{user("hi"), toolUse("a"), toolResult("a", textBlock("also")), marker("max")}, "max", ""},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			a := newClaudeChat(t, New(t), opus).ask(c.messages...)
			assertError(t, a, "")
			equal(t, "effective", a.Effective, c.effective)
			equal(t, "dormant", a.Dormant, c.dormant)
		})
	}
}

func TestThinkingIsBoundToItsHistory(t *testing.T) {
	const stale = "bound to a different conversation"
	// The history is: user, marker, assistant, user, assistant, user, assistant.
	unthink := func(c *chat, i int) { c.history[i]["content"] = c.history[i]["content"].([]any)[1:] }
	dropMarker := func(c *chat) { c.history = slices.Delete(c.history, 1, 2) }
	cases := []struct {
		name, model string
		edit        func(*chat)
		want        string
	}{
		{"unchanged", opus, func(*chat) {}, ""},
		{"the same content in another form", opus, func(c *chat) {
			c.history[0]["content"] = []object{with(textBlock("one"), object{"cache_control": object{"type": "ephemeral"}})}
		}, ""},
		{"another top level", opus, func(c *chat) { c.params["output_config"] = effort("max") }, ""},
		{"a dropped marker", opus, dropMarker, "messages.1.content.0: Invalid `signature` in `thinking` block."},
		{"a changed marker", opus, func(c *chat) { c.history[1] = marker("high") }, stale},
		{"changed system text", opus, func(c *chat) { c.params["system"] = longText + "Be brief." }, stale},
		{"a model with no prefix check", "claude-opus-5", dropMarker, ""},
		{"thinking left out from the start", opus, func(c *chat) { unthink(c, 2) }, ""},
		{"thinking left out from the end", opus, func(c *chat) { unthink(c, 6) }, ""},
		{"thinking left out from the middle", opus, func(c *chat) { unthink(c, 4) }, stale},
		{"forged thinking", "claude-opus-5", func(c *chat) {
			c.history[2]["content"].([]any)[0].(object)["thinking"] = "other"
		}, "Invalid `signature`"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			chat := newClaudeChat(t, New(t), c.model)
			chat.ask(user("one"), marker("low"))
			chat.ask(user("two"))
			chat.ask(user("three"))
			c.edit(chat)
			assertError(t, chat.ask(user("four")), c.want)
		})
	}
}

func TestDropBlockDropsStaleThinkingAndSaysSo(t *testing.T) {
	chat := newClaudeChat(t, New(t), opus)
	chat.beta(markerBeta + "," + bindingBeta)
	chat.params["thinking"] = object{"type": "adaptive", "block_binding": object{"prefix_mismatch_behavior": "drop_block"}}
	chat.ask(user("one"), marker("low"))
	chat.ask(user("two"))
	chat.history = slices.Delete(chat.history, 1, 2)

	a := chat.ask(user("three"))
	equal(t, "dropped", a.get("input_transformations.#.path").Raw, `["messages.1.content.0","messages.3.content.0"]`)
	equal(t, "cache", a.Cache, Miss)
}

func TestCountTokensAgreesWithUsageAndLeavesTheCacheAlone(t *testing.T) {
	chat := newClaudeChat(t, New(t), opus)
	chat.path = "/v1/messages/count_tokens"
	count := chat.ask(user("hi"))
	chat.path = "/v1/messages"
	reply := chat.ask()

	equal(t, "kind", count.Kind, Count)
	equal(t, "tokens", int(count.get("input_tokens").Int()), reply.Usage.Prompt())
	equal(t, "read", reply.Usage.CacheRead, 0)
}

func TestASubscriptionGetsItsLimits(t *testing.T) {
	s := New(t)
	s.SetQuotaUsed(85)
	chat := newClaudeChat(t, s, opus)
	const header = "Anthropic-Ratelimit-Unified-5h-Utilization"
	equal(t, "with a key", chat.ask(user("hi")).header.Get(header), "")
	chat.headers = append(chat.headers, "Authorization", "Bearer dummy")
	equal(t, "with a login", chat.ask(user("hi")).header.Get(header), "0.85")
}
