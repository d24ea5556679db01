package standin

import (
	"cmp"
	"net/http"
	"slices"
)

// geminiBudgets are the limits of the models that take a budget. Any of them takes -1.
var geminiBudgets = map[string]struct {
	least, most int
	mayBeZero   bool
}{
	"gemini-2.5-pro":        {128, 32768, false},
	"gemini-2.5-flash":      {1, 24576, true},
	"gemini-2.5-flash-lite": {512, 24576, true},
}

func googleError(_ *Request, refused *refusal) object {
	status := map[int]string{
		http.StatusBadRequest: "INVALID_ARGUMENT", http.StatusForbidden: "PERMISSION_DENIED", http.StatusNotFound: "NOT_FOUND",
		http.StatusTooManyRequests: "RESOURCE_EXHAUSTED", http.StatusServiceUnavailable: "UNAVAILABLE",
	}[refused.status]
	return object{"error": object{"code": refused.status, "message": refused.message, "status": cmp.Or(status, "INTERNAL")}}
}

// check returns the first rule of the API that the request breaks.
func (c *geminiCall) check(r *Request) *refusal {
	thinking := c.GenerationConfig.ThinkingConfig
	limits, takesBudget := geminiBudgets[c.name]
	switch budget := thinking.ThinkingBudget; {
	case len(c.Contents) == 0:
		return invalid("GenerateContentRequest.contents: contents is not specified")
	case thinking.ThinkingLevel != "" && budget != nil:
		return invalid("You can only set only one of thinking budget and thinking level.")
	case thinking.ThinkingLevel != "" && !slices.Contains(c.model.Levels, r.TopLevel):
		return invalid("Thinking level %s is not supported for this model.", thinking.ThinkingLevel)
	case budget != nil && !takesBudget:
		return invalid("Thinking budget is not supported for this model.")
	case budget != nil && *budget != -1 && (*budget != 0 || !limits.mayBeZero) && (*budget < limits.least || *budget > limits.most):
		return invalid("The thinking budget %d is invalid. Please choose a value between %d and %d.", *budget, limits.least, limits.most)
	case takesBudget || r.Kind == Count:
		return nil
	default:
		return c.checkSignatures()
	}
}

// checkSignatures requires one on the first call of each reply in the current turn.
func (c *geminiCall) checkSignatures() *refusal {
	var refused *refusal
	signed := false
	for _, content := range c.Contents {
		signed = signed && content.Role == "model"
		for _, part := range content.Parts {
			switch {
			case content.Role != "model" && part["text"] != nil:
				refused = nil
			case part["functionCall"] == nil || signed:
			case text(part, "thoughtSignature") == "":
				refused = invalid("Function call is missing a thought_signature in functionCall parts.")
			default:
				signed = true
			}
		}
	}
	return refused
}
