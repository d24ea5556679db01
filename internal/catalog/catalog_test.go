package catalog

import (
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

func day(text string) time.Time {
	on, _ := time.Parse(time.DateOnly, text)
	return on
}

func TestEverySpellingFindsItsModelAndKeepsItsName(t *testing.T) {
	c := Builtin()
	for spelling, id := range map[string]string{
		"Claude-Opus-5-5":                                 "claude-opus-5-5",
		"claude-opus-5-5[1m]":                             "claude-opus-5-5",
		"claude-opus-4-5-20251101":                        "claude-opus-4-5",
		"claude-opus-5-20260724[1M]":                      "claude-opus-5",
		"claude-opus-4-5@20251101":                        "claude-opus-4-5",
		"anthropic/claude-sonnet-5.5":                     "claude-sonnet-5-5",
		"global.anthropic.claude-haiku-4-5-20251001-v1:0": "claude-haiku-4-5",
		"anthropic.claude-opus-4-6-v1":                    "claude-opus-4-6",
		"arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-5-5": "claude-opus-5-5",
		"publishers/anthropic/models/claude-fable-5-1":                                   "claude-fable-5-1",
		"gpt-5.4-2026-03-05":                       "gpt-5.4",
		"gpt-5.4-pro-2026-03-05":                   "gpt-5.4-pro",
		"openai/gpt-6.2-sol":                       "gpt-6.2-sol",
		"z-ai/glm-5.4:nitro":                       "glm-5.4",
		"MiniMax-M3.1-Flash":                       "minimax-m3.1-flash",
		"gpt-oss:20b":                              "gpt-oss-20b",
		"gpt-oss:120b-cloud":                       "gpt-oss-120b",
		"openai.gpt-oss-120b-1:0":                  "gpt-oss-120b",
		"global.openai.gpt-6.1-sol":                "gpt-6.1-sol",
		"unsloth/Qwen3.8-27B-GGUF:Q4_K_M":          "qwen3.8-27b",
		`C:\weights\Qwen4-35B-A3B-UD-Q4_K_XL.gguf`: "qwen4-35b-a3b",
		"models/gemini-2.5-flash-lite":             "gemini-2.5-flash-lite",
	} {
		got, want := c.Lookup(spelling, Date()), c.Lookup(id, Date())
		if got.Source != BuiltIn || got.ID != spelling || got.Price != want.Price || got.MinBudget != want.MinBudget || !slices.Equal(got.Levels, want.Levels) {
			t.Errorf("%s: got %+v, want the facts of %s", spelling, got, id)
		}
	}
}

func TestBedrockTakesInBandChangesOnFewerModels(t *testing.T) {
	for id, want := range map[string]InBand{
		"claude-opus-5": WithInput, "us.anthropic.claude-opus-5": "", "us.anthropic.claude-opus-5-5": WithInput,
	} {
		if got := Builtin().Lookup(id, Date()).InBand; got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func TestPricesFollowTheDayAndTheSizeOfThePrompt(t *testing.T) {
	for _, test := range []struct {
		id, on string
		prompt int
		want   Price
	}{
		{"claude-opus-5-5", "2026-12-25", 900_000, Price{4, 5, 8, 0.20, 20}},
		{"claude-haiku-5-5", "2026-12-25", 100_000, Price{0.10, 0.125, 0.20, 0.01, 0.50}},
		{"claude-haiku-5-5", "2026-12-25", 100_001, Price{0.50, 0.625, 1, 0.05, 2.50}},
		{"gpt-6.2-sol", "2026-12-25", 272_001, Price{4, 5, 10, 0.20, 15}},
		{"gemini-4-argon", "2026-11-30", 1, Price{2, 2, 2, 0.10, 10}},
		{"gemini-4-argon", "2026-12-01", 1, Price{4, 4, 4, 0.20, 20}},
		{"gemini-3.8-flash", "2026-12-31", 1, Price{0.75, 0.75, 0.75, 0.075, 3.75}},
		{"gemini-3.8-flash", "2027-01-01", 1, Price{1.50, 1.50, 1.50, 0.15, 7.50}},
		{"claude-mythos-5-2", "2026-12-25", 1, Price{}},
	} {
		if got := Builtin().Lookup(test.id, day(test.on)).PriceAt(test.prompt); got != test.want {
			t.Errorf("%s on %s at %d tokens: got %v, want %v", test.id, test.on, test.prompt, got, test.want)
		}
	}
}

func TestTheDataIsConsistent(t *testing.T) {
	for _, id := range Builtin().IDs() {
		m, _ := Builtin().Entry(id)
		if name := parseName(id).model; name != id {
			t.Errorf("%s would be looked up as %s", id, name)
		}
		if m.Provider == "" || !slices.IsSorted(m.Levels) || m.Default != level.Unset && !slices.Contains(m.Levels, m.Default) {
			t.Errorf("%s: provider %q, levels %v, default %s", id, m.Provider, m.Levels, m.Default)
		}
		if !slices.Contains([]InBand{"", WithInput, AnyStep}, m.InBand) || m.ShortLifetime > m.LongLifetime {
			t.Errorf("%s: in-band %q, lifetimes %s and %s", id, m.InBand, m.ShortLifetime, m.LongLifetime)
		}
		if p := m.Price; m.Priced() && !slices.IsSorted([]float64{0.001, p.Read, p.Input, p.Write, p.WriteLong, p.Output}) {
			t.Errorf("%s: price %v", id, p)
		}
		for client, use := range m.Clients {
			if DefaultModel(client) == "" || use.Default != level.Unset && !slices.Contains(m.Levels, use.Default) {
				t.Errorf("%s in %s: %+v", id, client, use)
			}
		}
		if m.LargeAbove > 0 && (m.LargePrice.Input <= m.Price.Input || len(m.Changes) > 0) {
			t.Errorf("%s: large price %v, which dated changes do not reach", id, m.LargePrice)
		}
	}
}

func TestTheDataNamesOnlyListedModelsAndEachOnce(t *testing.T) {
	file := builtin()
	named := slices.Collect(maps.Values(file.Aliases))
	for _, client := range file.Clients {
		named = append(named, client.Model)
	}
	for _, benchmark := range file.Curves {
		named = slices.AppendSeq(named, maps.Keys(benchmark))
	}
	for _, id := range named {
		if Builtin().Lookup(id, Date()).Source != BuiltIn {
			t.Errorf("%s is not listed", id)
		}
	}
	rows := 0
	for _, row := range file.Models {
		rows += len(row.IDs)
	}
	if listed := len(Builtin().IDs()); listed != rows {
		t.Errorf("%d ids name %d models", rows, listed)
	}
}

func TestAClientsOwnDefaultBeatsTheAPIs(t *testing.T) {
	for _, test := range []struct {
		client, model string
		want          level.Level
	}{
		{"codex", "gpt-6.1-sol", level.Low},
		{"codex", "gpt-6-sol", level.Medium},
		{"pi", "gpt-6.1-sol", level.Medium},
		{"claude", "claude-sonnet-5-5", level.Medium},
		{"opencode", "claude-sonnet-5-5", level.High},
		{"gemini", "gemini-3.8-flash", level.High},
		{"gemini", "gemini-2.5-pro", level.Unset},
		{"codex", "unheard-of", level.Unset},
	} {
		if got := Builtin().Lookup(test.model, Date()).DefaultIn(test.client); got != test.want {
			t.Errorf("%s in %s: got %q, want %q", test.model, test.client, got, test.want)
		}
	}
}

func TestTiersAndRegionsMultiplyTheCost(t *testing.T) {
	for _, test := range []struct {
		model, tier string
		want        float64
	}{
		{"claude-opus-4-8", "", 0.75},
		{"claude-opus-4-8", "fast", 1.5},
		{"claude-opus-4-8", "batch", 0.375},
		{"claude-opus-4-8", "unheard-of", 0.75},
		{"us.anthropic.claude-opus-4-8", "", 0.825},
		{"global.anthropic.claude-opus-4-8", "", 0.75},
		{"gpt-6.1-sol", "priority", 0.6},
		{"us.openai.gpt-6.1-sol", "flex", 0.165},
		{"gpt-5.5", "priority", 2},
	} {
		got := Builtin().Lookup(test.model, Date()).Cost(step.Usage{Input: 100_000, Output: 10_000, Tier: test.tier})
		if math.Abs(got-test.want) > 1e-9 {
			t.Errorf("%s on %q: got $%v, want $%v", test.model, test.tier, got, test.want)
		}
	}
}

func TestAnOverrideCoversEverySpellingAndLeavesTheBuiltInDataAlone(t *testing.T) {
	c := Builtin().With(map[string]Entry{"claude-opus-5": {Model: Model{Window: 7}}, "Acme/Coder": {Model: Model{Window: 9}}})
	for id, want := range map[string]int{"claude-opus-5[1m]": 7, "Acme/Coder": 9, "Acme/Coder[1m]": 9} {
		if got := c.Lookup(id, Date()); !got.Known || got.Window != want {
			t.Errorf("%s: got %+v", id, got)
		}
	}
	if got := Builtin().Lookup("claude-opus-5", Date()); got.Window == 7 {
		t.Errorf("the override leaked: %+v", got)
	}
}

func BenchmarkLookup(b *testing.B) {
	c := Builtin()
	for b.Loop() {
		c.Lookup("claude-opus-5-5[1m]", time.Time{})
	}
}
