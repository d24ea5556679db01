package standin

import (
	"maps"
	"slices"
	"time"
)

const lookbackBlocks = 20

// content returns a block without cache_control, which is an instruction and no part of the prompt.
func content(block object) object {
	block = maps.Clone(block)
	delete(block, "cache_control")
	return block
}

// preamble is the tools and then the system prompt. Deferred tools are loaded later and are no part of it.
func (c *messagesCall) preamble() blocks {
	var preamble blocks
	for _, entry := range c.Tools {
		if tool, ok := entry.(object); ok && tool["defer_loading"] != true {
			preamble = append(preamble, tool)
		}
	}
	system := c.System
	// Against Anthropic's own host, Claude Code changes its billing line on every request and expects to keep the cache.
	if len(system) > 0 && hasAnyPrefix(text(system[0], "text"), "x-anthropic-billing-header:") {
		system = system[1:]
	}
	return append(preamble, system...)
}

// cacheLevel is the top-level effort as far as the cache depends on it. Claude Code moves the top level along with
// its own markers, and that keeps the cache. Under the public beta the top level has to stay put.
func (c *messagesCall) cacheLevel() string {
	marked := slices.ContainsFunc(c.Messages, func(m message) bool { return m.effort() != "" })
	if marked && c.hasBeta(claudeCodeMarkerBeta) {
		return ""
	}
	return c.topLevel()
}

func (c *messagesCall) prompt() prompt {
	b := promptBuilder{prompt: prompt{end: mark{}.under(c.Model), minimum: c.model.MinCacheable}}
	for _, block := range c.preamble() {
		b.add("preamble", block)
	}
	b.end = b.end.under(c.cacheLevel(), c.thinkingType(), c.Thinking.BudgetTokens)
	for _, m := range c.Messages {
		if m.OutputConfig != nil {
			b.end = b.end.then(m.OutputConfig)
		}
		for _, block := range m.Content {
			b.add(m.Role, block)
		}
	}
	if c.CacheControl != nil {
		b.breakAfterLastBlock(c.CacheControl)
	}
	return b.prompt
}

type promptBuilder struct {
	prompt
	positions [][]mark // the ends of blocks; a run of tool calls or of results shares one position
	lastType  string
}

func (b *promptBuilder) add(role string, block object) {
	b.end = b.end.under(role).then(content(block))
	blockType := text(block, "type")
	if blockType != b.lastType || blockType != "tool_use" && blockType != "tool_result" {
		b.positions = append(b.positions, nil)
	}
	last := len(b.positions) - 1
	b.positions[last], b.lastType = append(b.positions[last], b.end), blockType
	if control, ok := block["cache_control"].(object); ok {
		b.breakAfterLastBlock(control)
	}
}

func (b *promptBuilder) breakAfterLastBlock(control object) {
	lifetime := 5 * time.Minute
	if control["ttl"] == "1h" {
		lifetime = time.Hour
	}
	reach := slices.Concat(b.positions[max(0, len(b.positions)-lookbackBlocks):]...)
	b.readable = append(b.readable, reach...)
	b.writes = append(b.writes, breakpoint{reach[len(reach)-1], lifetime})
}
