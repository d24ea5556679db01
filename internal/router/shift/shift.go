// Package shift decides whether a wanted level can be delivered now, how, and at what price.
// It is pure: values in, values out, with time as an argument.
package shift

import (
	"fmt"
	"math"
	"strings"

	"effort/internal/catalog"
	"effort/internal/router/level"
)

// Delivery says how a request came by its level.
type Delivery string

const (
	// None means that the wanted level is already in force.
	None Delivery = "none"
	// Cold is a change made when there is no cache to lose.
	Cold Delivery = "cold"
	// InBand is a change inside the history, which keeps the cache.
	InBand Delivery = "in-band"
	// Paid is a change that rewrites the cache.
	Paid Delivery = "paid"
	// Held means that the level in force stays.
	Held Delivery = "held"
)

// Change is a wish to move from the level in force to another.
type Change struct {
	Wanted, InForce, Usual level.Level
	// Ceiling is the most that the router picks. A level in force above it, and above Usual, is left from a route.
	Ceiling level.Level
	// ByUser says that the user asked for the wanted level.
	ByUser bool
	// OneTask says that the loop has no later turn, so a drop need never be taken back.
	OneTask bool
	Model   catalog.Model
	Cache   Cache
	// InBand is how this request can carry a change inside its history. Empty means not at all.
	InBand          catalog.InBand
	InBandInHistory bool
	NewInput        bool
	// InBandUnset says that the request could carry one, if the user turned the setting inband on.
	InBandUnset bool
	// InBandLosesCache is the watchdog's finding: in-band changes are priced as rewrites.
	InBandLosesCache bool
	// Budget is the dollars that an automatic change may cost in lost cache.
	Budget float64
}

// Plan is what to do about a Change.
type Plan struct {
	Level    level.Level `json:"level"`
	Delivery Delivery    `json:"delivery"`
	// InHistory says that the change goes last in the history. Otherwise it goes to the top level.
	InHistory bool `json:"in_history,omitempty"`
	// Price is the estimated dollars that a paid change costs, or that a held one would have.
	Price float64 `json:"price,omitempty"`
	// Reason explains a price, or a level other than the wanted one.
	Reason string `json:"reason,omitempty"`
	// Waits says that a held change could act with the user's next input.
	Waits bool `json:"waits,omitempty"`
	// Lasting says that a drop stopped short because it could not be taken back for free.
	Lasting bool `json:"lasting,omitempty"`
}

// Changes reports whether the door has to edit the request.
func (p Plan) Changes() bool { return p.Delivery == Cold || p.Delivery == InBand || p.Delivery == Paid }

// Decide returns the cheapest way to deliver a change, or holds the level in force.
func Decide(c Change) Plan {
	if c.Wanted == c.InForce {
		return Plan{Level: c.InForce, Delivery: None}
	}
	target, limit := c.reachable()
	plan := c.hold("")
	if target != c.InForce {
		plan = c.deliver(target)
	}
	if plan.Level == target && limit != "" {
		plan.Reason, plan.Lasting = strings.TrimSuffix(limit+"; "+plan.Reason, "; "), c.Wanted < target
	}
	return plan
}

func (c Change) hold(reason string) Plan {
	return Plan{Level: c.InForce, Delivery: Held, Reason: reason}
}

// reachable limits an automatic change that could not be taken back for free, and says why.
func (c Change) reachable() (level.Level, string) {
	if c.ByUser {
		return c.Wanted, ""
	}
	if !c.Model.Known && c.Wanted > c.Usual {
		return c.Usual.Snap(c.Model.Levels, c.InForce), "effort does not know this model, and so never raises its level"
	}
	reversible := c.InBand != "" && !c.InBandLosesCache
	lowest := c.Usual.Down(c.Model.Levels)
	if lowest < level.Medium {
		lowest = c.Usual.Snap(c.Model.Levels, c.InForce)
	}
	if c.Wanted < lowest && !reversible && !c.OneTask && !math.IsInf(c.Budget, 1) {
		where := "on this model"
		if c.InBandUnset {
			where = "unless you set inband = on"
		} else if c.InBand == "" && c.Model.InBand != "" {
			where = "with this client's settings"
		}
		return lowest, fmt.Sprintf("%s, going back up would mean paying to rewrite the cache, so the router goes no lower than %s", where, lowest)
	}
	return c.Wanted, ""
}

func (c Change) deliver(target level.Level) Plan {
	acts := c.InBand == catalog.AnyStep || c.InBand == catalog.WithInput && c.NewInput
	switch {
	case !c.Cache.Warm && !c.InBandInHistory:
		return Plan{Level: target, Delivery: Cold}
	case !c.Model.Known && c.Cache.Warm && !c.owed(target):
		return c.hold("effort does not know this model, and so changes its level only when there is no cache to lose")
	case acts && (!c.InBandLosesCache || !c.Cache.Warm):
		return Plan{Level: target, Delivery: InBand, InHistory: true}
	case !c.InBandInHistory:
		return c.rewrite(target)
	case acts:
		plan := c.rewrite(target)
		plan.InHistory = plan.Changes()
		return plan
	case c.InBand == "":
		return c.hold("a level set earlier in the conversation still holds, and this request cannot carry a new one")
	default:
		plan := c.hold("on this model a change takes effect only with your next message")
		plan.Waits = true
		return plan
	}
}

// owed reports whether a change is made whatever it costs: the user's own, the way back up to the usual level,
// or the way back down from a route that has ended.
func (c Change) owed(target level.Level) bool {
	highest := max(c.Ceiling.Or(level.Max), c.Usual)
	up := c.InForce != level.Unset && c.InForce < c.Usual && target >= c.Usual
	down := c.Model.Known && c.InForce > highest && target <= highest
	return c.ByUser || up || down
}

// rewrite is the price gate.
func (c Change) rewrite(target level.Level) Plan {
	owed := c.owed(target)
	if !c.Model.Priced() {
		if owed || math.IsInf(c.Budget, 1) {
			return Plan{Level: target, Delivery: Paid, Reason: "the change rewrites the cache, at an unknown price"}
		}
		return c.hold("a change would rewrite the cache, at a price that is unknown for this model")
	}
	price := c.Model.OnTier(c.Cache.Tier).RewriteCost(c.Cache.Tokens, c.Cache.Lifetime)
	if owed || price <= c.Budget {
		return Plan{Level: target, Delivery: Paid, Price: price, Reason: fmt.Sprintf("the change is expected to rewrite the cache, for about $%.3f", price)}
	}
	plan := c.hold(fmt.Sprintf("a change would rewrite the cache for about $%.3f, more than the $%g that the setting shift_budget allows", price, c.Budget))
	if plan.Price = price; c.InBandUnset {
		plan.Reason += " (with inband = on it would keep the cache)"
	}
	return plan
}
