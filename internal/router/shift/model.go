package shift

import (
	"fmt"
	"math"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/step"
)

// windowHeadroom leaves room for what the ledger has not seen: a reply, and tool output that a door cut.
const windowHeadroom = 32_000

// ModelChange is a wish to send a loop's next request to another model than the client's.
type ModelChange struct {
	// From is the model in force, which is To once the move has been made.
	From, To catalog.Model
	Client   string
	ByUser   bool
	Budget   float64
	Ledger   Ledger
	Wire     step.Wire
	// NewBytes sizes what the request adds to the last one.
	NewBytes int
	Now      time.Time
}

// Switch returns why the request may not go to the new model, or nothing if it may.
func Switch(c ModelChange) (refusal string) {
	if !c.To.Known {
		return fmt.Sprintf("the catalog has no %s, so its window is unknown", c.To.ID)
	}
	tokens, moved := c.Ledger.Tokens, c.From.ID == c.To.ID
	if c.Wire.Fresh {
		tokens = 0
	} else if tokens == 0 && !moved {
		return fmt.Sprintf("the context is not known to fit the window of %s", c.To.ID)
	}
	if window := c.To.WindowIn(c.Client); tokens+c.NewBytes/bytesPerToken+windowHeadroom > window {
		return fmt.Sprintf("the context may not fit the %d-token window of %s", window, c.To.ID)
	}

	cache := c.Ledger.Expect(c.From, c.Wire, c.Now)
	if moved || !cache.Warm || c.ByUser || math.IsInf(c.Budget, 1) {
		return ""
	}
	if !c.To.Priced() || !c.From.Priced() {
		return fmt.Sprintf("the price of moving a warm cache to %s is unknown", c.To.ID)
	}
	read := step.Usage{CacheRead: tokens, Tier: cache.Tier}
	price := c.To.OnTier(cache.Tier).RewriteCost(tokens, cache.Lifetime) + c.To.Cost(read) - c.From.Cost(read)
	if price > c.Budget {
		return fmt.Sprintf("moving to %s would cost about $%.3f in lost cache, over the shift_budget of $%g", c.To.ID, price, c.Budget)
	}
	return ""
}
