package standin

func prewarms(r *Request) bool { return r.Get("max_tokens").Raw == "0" }

// checkPrewarm refuses what a request for no output cannot have.
func (c *messagesCall) checkPrewarm(r *Request) *refusal {
	forced := r.Get("tool_choice.type").Str == "tool" || r.Get("tool_choice.type").Str == "any"
	if c.Stream || c.Thinking.Type == "enabled" || c.OutputConfig.Format.Schema != nil || forced {
		return invalid("max_tokens: 0 cannot be used with streaming, a thinking budget, an output format or a forced tool")
	}
	return c.check()
}
