package standin

import (
	"slices"
	"strings"
)

const (
	markerBeta           = "mid-conversation-output-config-2026-07-01"
	claudeCodeMarkerBeta = "per-turn-control-2026-07-01"
	bindingBeta          = "thinking-binding-controls-2026-08-01"
	maxBreakpoints       = 4
)

func (c *messagesCall) hasBeta(name string) bool { return slices.Contains(c.betas, name) }

// check returns the first rule of the API that the request breaks.
func (c *messagesCall) check() *refusal {
	rules := []func() *refusal{
		func() *refusal { return c.checkLevel(c.OutputConfig.Effort) },
		c.checkThinking, c.checkRoles, c.checkMarkers, c.checkSystemMessages, c.checkToolPairs, c.checkBreakpoints,
		c.checkSignatures,
	}
	for _, rule := range rules {
		if refused := rule(); refused != nil {
			return refused
		}
	}
	return nil
}

func (c *messagesCall) checkLevel(level string) *refusal {
	switch {
	case level == "":
		return nil
	case len(c.model.Levels) == 0:
		return invalid("This model does not support the effort parameter.")
	case !slices.Contains(c.model.Levels, level):
		return invalid("This model does not support effort level '%s'. Supported levels: %s.", level, strings.Join(c.model.Levels, ", "))
	case c.model.InBand && c.Thinking.Type == "disabled" && (level == "xhigh" || level == "max"):
		return invalid("effort '%s' is not supported when thinking is disabled on this model", level)
	}
	return nil
}

func (c *messagesCall) checkThinking() *refusal {
	t := c.Thinking
	switch {
	case t.Type != "" && !slices.Contains(c.model.Thinking, t.Type):
		return invalid(`"thinking.type.%s" is not supported for this model.`, t.Type)
	case t.Type == "enabled" && t.BudgetTokens < 1024:
		return invalid("thinking.enabled.budget_tokens: Input should be greater than or equal to 1024")
	case t.Type == "enabled" && c.MaxTokens > 0 && t.BudgetTokens >= c.MaxTokens:
		return invalid("`max_tokens` must be greater than `thinking.budget_tokens`.")
	case t.BlockBinding != nil && (!c.hasBeta(bindingBeta) || !c.thinks()):
		return invalid("thinking.block_binding: Extra inputs are not permitted")
	}
	return nil
}

func (c *messagesCall) checkRoles() *refusal {
	last := ""
	for i, m := range c.Messages {
		switch {
		case m.Role == "system" && c.model.SystemMessages:
			continue
		case m.Role == "system" && m.OutputConfig != nil:
			continue // checkMarkers has the more exact complaint
		case m.Role == "system":
			return invalid("messages: Unexpected role \"system\". The Messages API accepts a top-level `system` parameter, not \"system\" as an input message role.")
		case m.Role != "user" && m.Role != "assistant":
			return invalid("messages.%d.role: Input should be 'user' or 'assistant'", i)
		case len(m.Content) == 0:
			return invalid("messages.%d: all messages must have non-empty content", i)
		}
		last = m.Role
	}
	switch {
	case last == "":
		return invalid("messages: at least one message is required")
	case last == "assistant" && c.model.SystemMessages:
		return invalid("This model does not support assistant message prefill. The conversation must end with a user message.")
	}
	return nil
}

func (c *messagesCall) checkMarkers() *refusal {
	for i, m := range c.Messages {
		switch {
		case m.OutputConfig == nil:
			continue
		case m.Role != "system" || !c.hasBeta(markerBeta) && !c.hasBeta(claudeCodeMarkerBeta):
			return invalid("messages.%d.output_config: Extra inputs are not permitted", i)
		case !c.model.InBand:
			return invalid("output_config.effort requires a model that supports per-turn effort; this model does not")
		case !c.thinks() && m.effort() != c.topLevel():
			return invalid("effort cannot change when thinking is disabled on this model")
		}
		if refused := c.checkLevel(m.effort()); refused != nil {
			return refused
		}
	}
	return nil
}

// checkSystemMessages lets a bare marker stand anywhere. A run of system messages with any content in it must
// follow a user turn, and be last or followed by an assistant turn.
func (c *messagesCall) checkSystemMessages() *refusal {
	for i, m := range c.Messages {
		if m.Role != "system" {
			continue
		}
		if len(m.Content) == 0 {
			if m.effort() == "" {
				return invalid("messages.%d: system content must contain at least one block", i)
			}
			continue
		}
		if c.neighbour(i, -1).Role != "user" || c.neighbour(i, +1).Role == "user" {
			return invalid("messages.%d: role 'system' must follow a 'user' message, and be last or precede an 'assistant' message", i)
		}
	}
	return nil
}

// neighbour returns the nearest user or assistant message in one direction, or the zero message.
func (c *messagesCall) neighbour(i, direction int) message {
	for i += direction; i >= 0 && i < len(c.Messages); i += direction {
		if c.Messages[i].Role != "system" {
			return c.Messages[i]
		}
	}
	return message{}
}

func (c *messagesCall) checkToolPairs() *refusal {
	for i, m := range c.Messages {
		for _, id := range m.Content.values("tool_use", "id") {
			if !slices.Contains(c.neighbour(i, +1).Content.values("tool_result", "tool_use_id"), id) {
				return invalid("messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after: %s.", i, id)
			}
		}
		for _, id := range m.Content.values("tool_result", "tool_use_id") {
			if !slices.Contains(c.neighbour(i, -1).Content.values("tool_use", "id"), id) {
				return invalid("messages.%d: unexpected `tool_use_id` found in `tool_result` blocks: %s.", i, id)
			}
		}
	}
	return nil
}

func (c *messagesCall) checkBreakpoints() *refusal {
	if n := len(c.prompt().writes); n > maxBreakpoints {
		return invalid("A maximum of %d blocks with cache_control may be provided. Found %d.", maxBreakpoints, n)
	}
	return nil
}

// checkPrewarm refuses what a request for no output cannot have.
func (c *messagesCall) checkPrewarm(r *Request) *refusal {
	forced := r.Get("tool_choice.type").Str == "tool" || r.Get("tool_choice.type").Str == "any"
	if c.Stream || c.Thinking.Type == "enabled" || c.OutputConfig.Format.Schema != nil || forced {
		return invalid("max_tokens: 0 cannot be used with streaming, a thinking budget, an output format or a forced tool")
	}
	return c.check()
}
