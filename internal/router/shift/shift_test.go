package shift

import (
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/testkit/proptest"
)

var model = catalog.Model{
	ID: "m", Known: true, ShortLifetime: 5 * time.Minute, LongLifetime: time.Hour,
	Price: catalog.Price{Input: 4, Write: 5, WriteLong: 8, Read: 0.2, Output: 20},
}

func TestDecide(t *testing.T) {
	cold := func(c *Change) { c.Cache = Cache{} }
	small := func(c *Change) { c.Cache.Tokens = 4000 }
	byUser := func(c *Change) { c.ByUser = true }
	noLimit := func(c *Change) { c.Budget = math.Inf(1) }
	anyStep := func(c *Change) { c.InBand = catalog.AnyStep }
	withInput := func(c *Change) { c.InBand = catalog.WithInput }
	newInput := func(c *Change) { c.NewInput = true }
	marked := func(c *Change) { c.InBandInHistory = true }
	watchdog := func(c *Change) { c.InBandLosesCache = true }
	unknown := func(c *Change) { c.Model = catalog.Model{ID: "new"} }
	lowered := func(c *Change) { c.InForce = level.Medium }
	usualMedium := func(c *Change) { c.InForce, c.Usual = level.Medium, level.Medium }
	routeEnded := func(c *Change) { c.InForce, c.Ceiling = level.Max, level.High }
	raised := func(c *Change) { c.InForce, c.Ceiling = level.XHigh, level.XHigh }
	type options = []func(*Change)

	for name, c := range map[string]struct {
		wanted  level.Level
		options options
		want    Plan
	}{
		"already in force":             {level.High, nil, Plan{Level: level.High, Delivery: None}},
		"cold comes before in-band":    {level.Low, options{cold, anyStep}, Plan{Level: level.Low, Delivery: Cold}},
		"a marker overrides the top":   {level.Low, options{cold, anyStep, marked}, Plan{Level: level.Low, Delivery: InBand, InHistory: true}},
		"in-band with a prompt":        {level.Low, options{withInput, newInput}, Plan{Level: level.Low, Delivery: InBand, InHistory: true}},
		"in-band would sleep":          {level.XHigh, options{withInput, marked, noLimit}, Plan{Level: level.High, Delivery: Held, Waits: true}},
		"marker but no new update":     {level.Medium, options{marked, byUser}, Plan{Level: level.High, Delivery: Held}},
		"over the budget":              {level.Medium, nil, Plan{Level: level.High, Delivery: Held, Price: 0.48}},
		"the long lifetime costs more": {level.Medium, options{func(c *Change) { c.Cache.Lifetime = time.Hour }}, Plan{Level: level.High, Delivery: Held, Price: 0.78}},
		"under the budget":             {level.Medium, options{small}, Plan{Level: level.Medium, Delivery: Paid, Price: 0.0192}},
		"the user asked":               {level.Low, options{byUser}, Plan{Level: level.Low, Delivery: Paid, Price: 0.48}},
		"back up to the usual level":   {level.High, options{lowered}, Plan{Level: level.High, Delivery: Paid, Price: 0.48}},
		"back down from a route":       {level.High, options{routeEnded}, Plan{Level: level.High, Delivery: Paid, Price: 0.48}},
		"but not from a pick":          {level.High, options{raised}, Plan{Level: level.XHigh, Delivery: Held, Price: 0.48}},
		"a lasting drop is one level":  {level.Low, options{cold}, Plan{Level: level.Medium, Delivery: Cold, Lasting: true}},
		"and never below medium":       {level.Low, options{cold, usualMedium}, Plan{Level: level.Medium, Delivery: Held, Lasting: true}},
		"unless the gate is lifted":    {level.Low, options{noLimit}, Plan{Level: level.Low, Delivery: Paid, Price: 0.48}},
		"watchdog prices in-band":      {level.Medium, options{anyStep, marked, watchdog}, Plan{Level: level.High, Delivery: Held, Price: 0.48}},
		"watchdog still edits in-band": {level.Medium, options{anyStep, marked, watchdog, small}, Plan{Level: level.Medium, Delivery: Paid, InHistory: true, Price: 0.0192}},
		"unknown model when cold":      {level.Low, options{unknown, cold}, Plan{Level: level.Medium, Delivery: Cold, Lasting: true}},
		"unknown model when warm":      {level.Medium, options{unknown, small}, Plan{Level: level.High, Delivery: Held}},
		"unknown model is not raised":  {level.XHigh, options{unknown, cold}, Plan{Level: level.High, Delivery: Held}},
		"unknown model is given back":  {level.XHigh, options{unknown, lowered}, Plan{Level: level.High, Delivery: Paid}},
	} {
		change := Change{
			Wanted: c.wanted, InForce: level.High, Usual: level.High, Model: model, Budget: 0.02,
			Cache: Cache{Warm: true, Tokens: 100_000, Lifetime: 5 * time.Minute},
		}
		for _, apply := range c.options {
			apply(&change)
		}
		got := Decide(change)
		if got.Level != c.wanted && got.Reason == "" {
			t.Errorf("%s: no reason for missing the wanted level", name)
		}
		got.Reason, got.Price = "", math.Round(got.Price*1e4)/1e4
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestNoChangeLosesMoreCacheThanTheBudgetUnasked(t *testing.T) {
	levels := rapid.SampledFrom([]level.Level{level.Low, level.Medium, level.High, level.XHigh})
	proptest.Check(t, func(t *rapid.T) {
		flag := func(name string) bool { return rapid.Bool().Draw(t, name) }
		c := Change{
			Wanted: levels.Draw(t, "wanted"), InForce: levels.Draw(t, "in force"), Usual: levels.Draw(t, "usual"),
			Model: model, Budget: rapid.Float64Range(0, 1).Draw(t, "budget"),
			Cache:           Cache{Warm: true, Tokens: rapid.IntRange(1, 500_000).Draw(t, "tokens")},
			InBand:          rapid.SampledFrom([]catalog.InBand{"", catalog.WithInput, catalog.AnyStep}).Draw(t, "in-band"),
			InBandInHistory: flag("marked"), NewInput: flag("input"), InBandLosesCache: flag("watchdog"),
		}
		plan := Decide(c)
		loses := plan.Changes() && (!plan.InHistory || c.InBandLosesCache)
		givesBack := c.InForce < c.Usual && plan.Level >= c.Usual
		if loses && !givesBack && float64(c.Cache.Tokens)*4.8/1e6 > c.Budget+1e-9 {
			t.Fatalf("over budget: %+v", plan)
		}
		if plan.Changes() && !plan.InHistory && c.InBandInHistory {
			t.Fatalf("a top-level change under a marker does nothing: %+v", plan)
		}
		if !plan.Changes() && plan.Level != c.InForce {
			t.Fatalf("the level moved without a change: %+v", plan)
		}
	})
}

func TestALimitedDropBlamesTheModelOnlyIfItTakesNoInBandChange(t *testing.T) {
	for takes, want := range map[catalog.InBand]string{"": "on this model", catalog.WithInput: "this client's settings"} {
		change := Change{Wanted: level.Low, InForce: level.Medium, Usual: level.Medium, Model: model}
		change.Model.InBand = takes
		if reason := Decide(change).Reason; !strings.Contains(reason, want) {
			t.Errorf("%q: %s", takes, reason)
		}
	}
}
