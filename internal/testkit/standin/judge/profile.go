package judge

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Profile is one kind of server's limits and habits, as its documentation or captures of it describe them.
// A limit of zero is none.
type Profile struct {
	Name     string
	NeedsKey bool
	// Zstd takes compressed bodies, which the official SDK sends.
	Zstd bool
	// Invalid is the status for a request that breaks the schema, and Overflow for one over MaxTokens.
	Invalid, Overflow int

	MinOptions, MaxOptions, MaxQuestions, MaxBytes, MaxTokens int

	// PlainText wants instructions, and strings for them and for every description.
	PlainText bool
	// NoExtras refuses unknown fields in a question, and BothSides a yes-or-no that describes only one answer.
	NoExtras, BothSides bool

	overflowText string
	errorBody    func(status int, message string) object
	confidence   func(probabilities []float64) float64
}

// The servers that the classifier is meant to work with.
var (
	Jev = Profile{
		Name: "jev", NeedsKey: true, Zstd: true, Invalid: 422, Overflow: 400, MinOptions: 1, MaxOptions: 255, MaxBytes: 32 << 20, MaxTokens: 32_000,
		overflowText: "max_tokens_exceeded", errorBody: detailError, confidence: aboveChance,
	}
	OpenRouter = Profile{
		Name: "openrouter", NeedsKey: true, Invalid: 400, Overflow: 400, MinOptions: 1, MaxOptions: 255, MaxTokens: 32_000, BothSides: true,
		overflowText: "max_tokens_exceeded", errorBody: codedError, confidence: aboveChance,
	}
	Ollama = Profile{
		Name: "ollama", Invalid: 400, Overflow: 400, MinOptions: 2, MaxOptions: 24, MaxQuestions: 64, MaxBytes: 64 << 10, PlainText: true,
		overflowText: "input exceeds the context length", confidence: negativeEntropy,
		errorBody: func(_ int, message string) object { return object{"error": message} },
	}
	VLLM = Profile{
		Name: "vllm", Invalid: 400, Overflow: 400, MinOptions: 1, MaxOptions: 26, MaxQuestions: 64, NoExtras: true,
		overflowText: "over the maximum context length", errorBody: codedError, confidence: slices.Max[[]float64],
	}
	LlamaCpp = Profile{
		Name: "llama.cpp", Invalid: 400, Overflow: 500, MinOptions: 1, MaxOptions: 52, PlainText: true,
		overflowText: "input is too large to process", errorBody: codedError, confidence: aboveChance,
	}

	Profiles = []Profile{Jev, OpenRouter, Ollama, VLLM, LlamaCpp}
)

func detailError(status int, message string) object {
	if status == http.StatusUnprocessableEntity {
		return object{"detail": []object{{"loc": []string{"body"}, "msg": message, "type": "value_error"}}}
	}
	return object{"detail": object{"error_type": message, "message": message}}
}

func codedError(status int, message string) object {
	return object{"error": object{"code": status, "message": message}}
}

const bytesPerToken = 3.8

// check returns the status and the reason of a refusal, or zero.
func (p Profile) check(header http.Header, body string) (int, string) {
	state, questions := gjson.Get(body, "state"), gjson.Get(body, "questions").Map()
	switch {
	case p.NeedsKey && header.Get("Authorization") != "Bearer "+Key:
		return http.StatusUnauthorized, "authentication_error"
	case !strings.HasPrefix(header.Get("Content-Type"), "application/json"):
		return http.StatusUnsupportedMediaType, "send JSON"
	case p.MaxBytes > 0 && len(body) > p.MaxBytes:
		return http.StatusRequestEntityTooLarge, "request body too large"
	case !gjson.Valid(body) || gjson.Get(body, "model").Str == "":
		return p.Invalid, "model is required"
	case state.Str == "" && state.Type != gjson.JSON:
		return p.Invalid, "state must be a string, an object or an array"
	case len(questions) == 0 || len(questions) > cmp.Or(p.MaxQuestions, math.MaxInt):
		return p.Invalid, "too few or too many questions"
	case p.MaxTokens > 0 && float64(len(body))/bytesPerToken > float64(p.MaxTokens):
		return p.Overflow, p.overflowText
	}
	for id, question := range questions {
		if fault := p.checkQuestion(id, question); fault != "" {
			return p.Invalid, fmt.Sprintf("question %q: %s", id, fault)
		}
	}
	return 0, ""
}

var plainID = regexp.MustCompile(`^[\w.-]+$`)

func (p Profile) checkQuestion(id string, question gjson.Result) string {
	const maxScoreLevels = 10
	kind, criteria := question.Get("type").Str, question.Get("criteria")
	descriptions := criteria.Get("@values").Array()
	notText := func(r gjson.Result) bool { return r.Type != gjson.String }
	extra := func(name gjson.Result) bool {
		return !slices.Contains([]string{"type", "instructions", "criteria"}, name.Str)
	}
	switch {
	case !plainID.MatchString(id):
		return "the id is not plain"
	case !slices.Contains([]string{"choice", "noul", "score"}, kind):
		return "unknown type"
	case p.NoExtras && slices.ContainsFunc(question.Get("@keys").Array(), extra):
		return "unknown field"
	case p.PlainText && (question.Get("instructions").Str == "" || slices.ContainsFunc(descriptions, notText)):
		return "instructions and descriptions must be text"
	case kind == "choice" && (!criteria.IsObject() || len(descriptions) < p.MinOptions || len(descriptions) > p.MaxOptions):
		return "too few or too many options"
	case kind == "score" && (!criteria.IsArray() || len(descriptions) == 0 || len(descriptions) > maxScoreLevels):
		return "too few or too many levels"
	case kind == "noul" && p.BothSides && len(descriptions) == 1:
		return "describe both sides or neither"
	default:
		return ""
	}
}
