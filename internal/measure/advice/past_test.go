package advice

import (
	"math"
	"testing"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/store/row"
)

func TestThePastIsScaledBackToTheClientsLevelLessWhatRoutingCost(t *testing.T) {
	lookup := func(string, time.Time) catalog.Model {
		return catalog.Model{Price: catalog.Price{Input: 4, Write: 4, Read: 1, Output: 20}}
	}
	for name, c := range map[string]struct {
		spend        row.Spend
		usd, seconds Range
	}{
		"unmoved": {row.Spend{Sent: level.Low, Cost: 20, Output: 1e6, TotalMS: 5000}, Range{}, Range{}},
		"lowered": {
			row.Spend{Sent: level.Low, MovedFrom: level.High, Cost: 20, Output: 1e6, TotalMS: 10_000},
			Range{11.23, 28.78}, Range{5.62, 14.39},
		},
		"raised on a dearer tier": {row.Spend{Sent: level.High, MovedFrom: level.Medium, Cost: 2, CacheRead: 1e6}, Range{-0.38, -0.2}, Range{}},
		"lost cache":              {row.Spend{Sent: level.High, Cost: 4, Input: 1e6, Recached: 1e6}, Range{-3, -3}, Range{}},
		"the classifier":          {row.Spend{Sent: level.High, ClassifierCost: 1, TotalMS: 9000, ClassifyMS: 2000}, Range{-1, -1}, Range{-2, -2}},
	} {
		got := EstimatePast([]row.Spend{c.spend}, lookup)
		for _, off := range []float64{got.USD.Low - c.usd.Low, got.USD.High - c.usd.High, got.Seconds.Low - c.seconds.Low, got.Seconds.High - c.seconds.High} {
			if !(math.Abs(off) < 0.01) {
				t.Errorf("%s: got %+v, want $%v and %v s", name, got, c.usd, c.seconds)
				break
			}
		}
	}
}
