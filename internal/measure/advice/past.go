package advice

import (
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/store/row"
)

// Past is what routing is estimated to have saved, against the client's own level. A loss is negative.
type Past struct {
	USD, Seconds Range
	// SpentUSD includes the classifier's charges.
	SpentUSD float64
	// Moved counts the requests that went out at another level than the client's.
	Moved int
}

// EstimatePast scales each moved request back to the client's level, and takes off what routing itself cost: lost
// cache, and the classifier's charges and time.
func EstimatePast(spend []row.Spend, lookup func(model string, on time.Time) catalog.Model) (past Past) {
	for _, s := range spend {
		past.SpentUSD += s.Cost + s.ClassifierCost
		if s.MovedFrom != level.Unset {
			past.Moved += s.Requests
		}
		written, read, output, lost := splitCost(s, lookup(s.Model, s.Hour).Price)
		dollars := func(scale Scale) float64 {
			return scale.Cost(written, read, output) - (written + read + output) - lost - s.ClassifierCost
		}
		seconds := func(scale Scale) float64 { return ((s.TotalMS-s.ClassifyMS)*scale.Output - s.TotalMS) / 1000 }
		back := ScaleBetween(s.Sent, s.MovedFrom)
		past.USD = past.USD.plusEither(dollars(back.Cautious()), dollars(back))
		past.Seconds = past.Seconds.plusEither(seconds(back.Cautious()), seconds(back))
	}
	return past
}

// splitCost shares the recorded cost out in proportion to list prices, which a service tier multiplies alike.
// Tokens that were cached again count as read, and what they cost beyond that is lost.
func splitCost(s row.Spend, p catalog.Price) (written, read, output, lost float64) {
	written = float64(s.Input)*p.Input + float64(s.CacheWrite)*p.Write
	read, output = float64(s.CacheRead)*p.Read, float64(s.Output)*p.Output
	listed := written + read + output
	if listed == 0 {
		return 0, 0, 0, 0
	}
	rewritten := written * min(1, float64(s.Recached)/float64(max(1, s.Input+s.CacheWrite)))
	reread := float64(s.Recached) * p.Read
	unit := s.Cost / listed
	return (written - rewritten) * unit, (read + reread) * unit, output * unit, (rewritten - reread) * unit
}

func (r Range) plusEither(a, b float64) Range { return Range{r.Low + min(a, b), r.High + max(a, b)} }
