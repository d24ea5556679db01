package catalog

import (
	"slices"
	"testing"

	"effort/internal/router/level"
)

// The test has a catalog of its own, so that a model which ships does not change its answers.
func TestAnUnlistedModelFollowsTheNearestEarlierOfItsLine(t *testing.T) {
	listed := map[string]Entry{}
	for i, id := range []string{
		"claude-opus-4-8", "claude-opus-5", "claude-opus-5-6", "claude-sonnet-5-7", "gpt-5.5", "gpt-5.4-mini", "gpt-6.3-astra", "gpt-6.2-sol",
		"gpt-oss-20b", "gemini-3.8-flash", "gemini-3.5-flash-lite", "gemini-3.1-pro-preview", "gemini-3.1-pro-preview-customtools",
		"glm-5.4", "glm-5.3-flash", "kimi-k3", "kimi-k3.1-pro", "qwen3.8-max", "qwen4-max", "qwen4-35b-a3b", "deepseek-v4-pro",
	} {
		listed[id] = Entry{Model: Model{Window: i + 1}}
	}
	c := (&Catalog{entries: map[string]Entry{}}).With(listed)

	for id, want := range map[string]string{
		"claude-opus-5-9":                   "claude-opus-5-6",
		"claude-opus-5-10":                  "claude-opus-5-6",
		"claude-opus-5-3":                   "claude-opus-5",
		"claude-opus-6":                     "claude-opus-5-6",
		"claude-opus-6-20270301[1m]":        "claude-opus-5-6",
		"anthropic/claude-opus-5.7":         "claude-opus-5-6",
		"us.anthropic.claude-opus-5-7-v1:0": "claude-opus-5-6",
		"gpt-6.4-astra":                     "gpt-6.3-astra",
		"gpt-7-sol-2027-05-01":              "gpt-6.2-sol",
		"us.openai.gpt-7-sol":               "gpt-6.2-sol",
		"gpt-7":                             "gpt-5.5",
		"gpt-7-mini":                        "gpt-5.4-mini",
		"gemini-3.9-flash":                  "gemini-3.8-flash",
		"gemini-4-flash-preview-03-2027":    "gemini-3.8-flash",
		"gemini-4-flash-lite":               "gemini-3.5-flash-lite",
		"gemini-5-pro":                      "gemini-3.1-pro-preview",
		"models/gemini-5-pro-preview":       "gemini-3.1-pro-preview",
		"z-ai/GLM-5.5":                      "glm-5.4",
		"glm-6-flash":                       "glm-5.3-flash",
		"kimi-k4":                           "kimi-k3",
		"kimi-k3.2-pro":                     "kimi-k3.1-pro",
		"qwen3.9-max":                       "qwen3.8-max",
		"qwen4.1-max":                       "qwen4-max",
		"qwen4.1:35b-a3b":                   "qwen4-35b-a3b",
		"deepseek-v5-pro-0301":              "deepseek-v4-pro",

		"": "", "/": "", "claude-opus": "", "claude-opus-4-1": "", "claude-titan-6": "", "my-claude-opus-5": "", "claude-opus-5-v2": "",
		"gpt-4o": "", "gpt-7-nova": "", "gpt-oss-40b": "", "gemini-3.9-flash-image": "", "qwen4-8b": "",
	} {
		got := c.Lookup(id, Date())
		if got.ID != id || got.AssumedFrom != want || got.Window != listed[want].Window || got.Known != (want != "") || got.Known != (got.Source == Assumed) {
			t.Errorf("%q: got %+v, want it to follow %q", id, got, want)
		}
	}
}

func TestAnUnlistedModelGetsNoLevelThatItsGenerationLacks(t *testing.T) {
	const low, medium, high, xhigh = level.Low, level.Medium, level.High, level.XHigh
	old := Entry{Model: Model{Levels: []level.Level{low, medium, xhigh}, Default: medium}}
	c := (&Catalog{entries: map[string]Entry{}}).With(map[string]Entry{
		"qwen3.8-flash": old, "qwen3.8-27b": old, "qwen3.8-max": old, "qwen4-image": {},
		"qwen4-max":   {Model: Model{Levels: []level.Level{level.None, low, high, xhigh}}},
		"qwen4.2-35b": {Model: Model{Levels: []level.Level{medium, high, xhigh}}},
		"glm-3.9":     {Model: Model{Levels: []level.Level{high}}},
	}).WithUpdate(Update{Models: map[string]Listing{"qwen6-27b": {}, "qwen6-max": {Levels: []level.Level{low, high}}}})

	for id, want := range map[string][]level.Level{
		"qwen3.9-flash": {low, medium, xhigh},
		"qwen4-flash":   {low, xhigh},
		"qwen4:27b":     {low, xhigh},
		"qwen4.3-flash": {xhigh},
		"qwen5-flash":   {xhigh},
		"qwen4.1-max":   {level.None, low, high, xhigh},
		"qwen6-27b":     {low},
		"qwen3.8-flash": {low, medium, xhigh},
	} {
		if got := c.Lookup(id, Date()); !slices.Equal(got.Levels, want) || (got.Default == medium) != slices.Contains(want, medium) {
			t.Errorf("%s has %v and the default %q, want %v", id, got.Levels, got.Default, want)
		}
	}
}
