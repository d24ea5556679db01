package standin

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// about adds the fields that OpenAI's errors have beside the message.
func (r *refusal) about(param, code string) *refusal {
	r.param, r.code = param, code
	return r
}

func openAIError(_ *Request, refused *refusal) object {
	body := object{"message": refused.message, "type": "invalid_request_error", "param": nil, "code": nil}
	switch {
	case refused.status == http.StatusTooManyRequests:
		body["type"], body["code"] = "requests", "rate_limit_exceeded"
	case refused.status >= http.StatusInternalServerError:
		body["type"] = "server_error"
	case refused.code != "":
		body["param"], body["code"] = refused.param, refused.code
	}
	return object{"error": body}
}

// check returns the first rule of the API that the request breaks.
func (c *responsesCall) check(r *Request) *refusal {
	if r.viaChatGPT() && !c.compactEndpoint {
		switch {
		case !c.Stream && !r.Socket:
			return invalid("Stream must be set to true")
		case c.Store == nil || *c.Store:
			return invalid("Store must be set to false")
		}
	}
	if c.Generate != nil && !r.Socket {
		return invalid("Unknown parameter: 'generate'.").about("generate", "unknown_parameter")
	}
	if len(c.Input) == 0 && !c.warmsUp() {
		return invalid("Missing required parameter: 'input'.").about("input", "missing_required_parameter")
	}
	if refused := c.checkLevel(c.Reasoning.Effort, "reasoning.effort"); refused != nil {
		return refused
	}
	for i, item := range c.Input {
		if !isUpdate(item) {
			continue
		}
		param := fmt.Sprintf("input[%d]", i)
		if why := c.whyNoUpdate(i); why != "" {
			return invalid("The 'configuration_update' item type is not supported %s.", why).about(param, "unsupported_value")
		}
		if refused := c.checkLevel(updateLevel(item), param+".reasoning.effort"); refused != nil {
			return refused
		}
	}
	return c.checkToolPairs()
}

func (c *responsesCall) checkLevel(level, param string) *refusal {
	if level == "" || slices.Contains(c.model.Levels, level) {
		return nil
	}
	return invalid("Unsupported value: '%s' is not supported with the '%s' model. Supported values are: '%s'.",
		level, c.Model, strings.Join(c.model.Levels, "', '")).about(param, "unsupported_value")
}

// whyNoUpdate says why the update at index i is refused, or "". All of these refusals are documented, but only
// the wording for pro mode is known.
func (c *responsesCall) whyNoUpdate(i int) string {
	switch {
	case !c.model.InBand:
		return "with this model"
	case c.Reasoning.Mode == "pro":
		return "with pro or tournament models"
	case c.compactEndpoint:
		return "by /responses/compact"
	case c.Truncation == "auto":
		return "with automatic truncation"
	case slices.ContainsFunc(c.ContextManagement, func(o object) bool { return o["type"] == "compaction" }):
		return "with automatic compaction"
	case i > 0 && isUpdate(c.Input[i-1]):
		return "adjacent to another 'configuration_update' item"
	default:
		return ""
	}
}

func (c *responsesCall) checkToolPairs() *refusal {
	var open []string
	for _, item := range c.Input {
		id := text(item, "call_id")
		switch item["type"] {
		case "function_call", "custom_tool_call":
			open = append(open, id)
		case "function_call_output", "custom_tool_call_output":
			i := slices.Index(open, id)
			if i < 0 {
				return invalid("No tool call found for function call output with call_id %s.", id)
			}
			open = slices.Delete(open, i, i+1)
		}
	}
	if len(open) > 0 {
		return invalid("No tool output found for function call %s.", open[0])
	}
	return nil
}
