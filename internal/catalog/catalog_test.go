package catalog

import (
	"slices"
	"testing"
	"time"

	"effort/internal/level"
)

func day(text string) time.Time {
	on, _ := time.Parse(time.DateOnly, text)
	return on
}

func TestEverySpellingFindsItsModelAndKeepsItsName(t *testing.T) {
	c := New(nil)
	for spelling, id := range map[string]string{
		"Claude-Opus-5-5":                             "claude-opus-5-5",
		"claude-opus-5-5[1m]":                         "claude-opus-5-5",
		"claude-opus-4-5-20251101":                    "claude-opus-4-5",
		"claude-opus-5-20260724[1M]":                  "claude-opus-5",
		"claude-opus-4-5@20251101":                    "claude-opus-4-5",
		"anthropic/claude-sonnet-5.5":                 "claude-sonnet-5-5",
		"us.anthropic.claude-haiku-4-5-20251001-v1:0": "claude-haiku-4-5",
		"anthropic.claude-opus-4-6-v1":                "claude-opus-4-6",
		"arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-5-5": "claude-opus-5-5",
		"publishers/anthropic/models/claude-fable-5-1":                                   "claude-fable-5-1",
		"gpt-5.4-2026-03-05":           "gpt-5.4",
		"gpt-5.4-pro-2026-03-05":       "gpt-5.4-pro",
		"openai/gpt-6.2-sol":           "gpt-6.2-sol",
		"models/gemini-2.5-flash-lite": "gemini-2.5-flash-lite",
	} {
		got, want := c.Lookup(spelling, Date()), c.Lookup(id, Date())
		if !got.Known || got.ID != spelling || got.Price != want.Price || got.MinBudget != want.MinBudget || !slices.Equal(got.Levels, want.Levels) {
			t.Errorf("%s: got %+v, want the facts of %s", spelling, got, id)
		}
	}
}

func TestAnUnknownModelNeverPassesForAKnownOne(t *testing.T) {
	for _, id := range []string{
		"", "/", "claude-opus-5-7", "claude-opus-5-7-20270101", "claude-opus-5-50", "claude-opus-5.7", "claude-opus-5-v2",
		"us.anthropic.claude-opus-5-7-v1:0", "gpt-5.4-mini", "gpt-5.55", "gpt-6", "gemini-2.5-flash-image", "my-claude-opus-5",
	} {
		if got := New(nil).Lookup(id, Date()); got.Known || got.ID != id || got.Priced() || got.Levels != nil {
			t.Errorf("%q: got %+v", id, got)
		}
	}
}

func TestBedrockTakesInBandChangesOnFewerModels(t *testing.T) {
	for id, want := range map[string]InBand{
		"claude-opus-5": WithInput, "us.anthropic.claude-opus-5": "", "us.anthropic.claude-opus-5-5": WithInput,
	} {
		if got := New(nil).Lookup(id, Date()).InBand; got != want {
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
		if got := New(nil).Lookup(test.id, day(test.on)).PriceAt(test.prompt); got != test.want {
			t.Errorf("%s on %s at %d tokens: got %v, want %v", test.id, test.on, test.prompt, got, test.want)
		}
	}
}

func TestTheDataIsConsistent(t *testing.T) {
	for _, id := range IDs() {
		m, _ := Builtin(id)
		if name, _ := canonical(id); name != id {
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
		if m.LargeAbove > 0 && (m.LargePrice.Input <= m.Price.Input || len(m.Changes) > 0) {
			t.Errorf("%s: large price %v, which dated changes do not reach", id, m.LargePrice)
		}
	}
}

func TestAnOverrideCoversEverySpellingAndLeavesTheBuiltInDataAlone(t *testing.T) {
	c := New(map[string]Entry{"claude-opus-5": {Model: Model{Window: 7}}, "Acme/Coder": {Model: Model{Window: 9}}})
	for id, want := range map[string]int{"claude-opus-5[1m]": 7, "Acme/Coder": 9, "Acme/Coder[1m]": 9} {
		if got := c.Lookup(id, Date()); !got.Known || got.Window != want {
			t.Errorf("%s: got %+v", id, got)
		}
	}
	if got := New(nil).Lookup("claude-opus-5", Date()); got.Window != 0 {
		t.Errorf("the override leaked: %+v", got)
	}
}

func TestLookupDoesNotAllocate(t *testing.T) {
	c := New(nil)
	for _, id := range []string{"gpt-6.2-sol", "us.anthropic.claude-opus-4-5-20251101-v1:0", "unknown"} {
		if allocations := testing.AllocsPerRun(10, func() { c.Lookup(id, time.Time{}) }); allocations > 0 {
			t.Errorf("%s: %v allocations", id, allocations)
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	c := New(nil)
	for b.Loop() {
		c.Lookup("claude-opus-5-5[1m]", time.Time{})
	}
}
