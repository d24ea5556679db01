package audit

import (
	"fmt"
	"slices"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// These are judgements, not measurements.
const (
	// enoughTurns is the fewest judged turns that any change is advised on.
	enoughTurns = 20
	// Up to littleHardWork percent of hard work, medium will do. From muchHardWork on, raising is worth offering.
	littleHardWork = 25
	muchHardWork   = 50
	// worthwhileSaving is the least estimated saving, in percent, that is worth running a router for.
	worthwhileSaving = 10
	// worthMentioning is the least gain, in points of cost, that another model is named for.
	worthMentioning = 5
)

// Recommendation is the one thing to do next.
type Recommendation struct {
	// Action is the name of an estimate, "keep" or "gather".
	Action  string `json:"action"`
	Reason  string `json:"reason"`
	Command string `json:"command"`
}

// recommend prefers the simplest thing that would do. usual is the level that most of the client's judged work had.
func recommend(a Audit, client string, usual level.Level, startAtLevel string) Recommendation {
	fixCommand := func(l level.Level) string {
		if startAtLevel != "" {
			return startAtLevel + l.String()
		}
		return fmt.Sprintf("effort run --mode enforce --floor %s --ceiling %s %s", l, l, client)
	}
	hard := a.Picks.Hard
	save, balanced := a.estimate("goal save"), a.estimate("goal balanced")
	switch {
	case a.Picks.Turns < enoughTurns:
		reason := fmt.Sprintf("Advice takes %d typed turns that the router can judge, and these logs have %d. "+
			"Work as usual in shadow mode, which changes nothing, and audit again.", enoughTurns, a.Picks.Turns)
		return Recommendation{"gather", reason, "effort run --mode shadow " + client}
	case hard <= littleHardWork && usual > level.Medium:
		reason := fmt.Sprintf("A fixed medium would do, with no router: only %.0f%% of your work was judged to need more.%s",
			hard, a.estimate("fixed medium").price())
		return Recommendation{"fixed medium", reason, fixCommand(level.Medium)}
	case hard >= muchHardWork && usual <= level.Medium && balanced.Success.middle() > 0:
		reason := fmt.Sprintf("Route with goal balanced if you will pay for more thought: you mostly run at %s, "+
			"and %.0f%% of your work was judged to need high or above.%s", usual, hard, balanced.price())
		return Recommendation{balanced.Name, reason, routeCommand(client, policy.Balanced)}
	case save.Cost != nil && save.Cost.middle() <= -worthwhileSaving:
		reason := fmt.Sprintf("Route with goal save, which lowers the easier turns and never raises.%s "+
			"Add --trial 0.5 to measure it on your own work.", save.price())
		return Recommendation{save.Name, reason, routeCommand(client, policy.Save)}
	case save.Cost == nil:
		reason := "No model here has a price, so no saving can be estimated. Run `effort models update` or add prices under [models] in config.toml, and audit again."
		return Recommendation{"gather", reason, "effort audit"}
	default:
		reason := fmt.Sprintf("Stay at a fixed %s: goal save would likely save under %d%% on this work.", usual, worthwhileSaving)
		return Recommendation{"keep", reason + a.withNewerModel(save), fixCommand(usual)}
	}
}

// withNewerModel says what the cache takes away from save's estimate, if that is much.
func (a Audit) withNewerModel(save Estimate) string {
	kept := a.estimate(CacheKept)
	if save.Cost.middle()-kept.Cost.middle() < worthMentioning {
		return ""
	}
	return fmt.Sprintf(" On a model that keeps the cache through a change%s, its estimated cost is %s.",
		inBandExample(a.Models[0].Name), kept.Cost.Format(0, "%"))
}

// inBandExample names the catalog's in-band model that is most like one which is not.
func inBandExample(used string) (example string) {
	models := catalog.Builtin()
	if entry, _ := models.Entry(used); entry.InBand != "" {
		return ""
	}
	longest := 1
	for _, id := range models.IDs() {
		shared := 0
		for shared < min(len(id), len(used)) && id[shared] == used[shared] {
			shared++
		}
		if entry, _ := models.Entry(id); entry.InBand != "" && shared >= longest {
			example, longest = " (such as "+id+")", shared
		}
	}
	return example
}

func (a Audit) estimate(name string) Estimate {
	return a.Estimates[slices.IndexFunc(a.Estimates, func(e Estimate) bool { return e.Name == name })]
}

func (e Estimate) price() string {
	if e.Cost == nil {
		return ""
	}
	return " Estimated cost: " + e.Cost.Format(0, "%") + "."
}

// Format gives both ends with their signs and a unit, or one figure when they round to the same.
func (r Range) Format(decimals int, unit string) string {
	end := func(value float64) string {
		if text := fmt.Sprintf("%+.*f", decimals, value); text[1:] != fmt.Sprintf("%.*f", decimals, 0.0) {
			return text + unit
		}
		return "0" + unit
	}
	if end(r.Low) == end(r.High) {
		return end(r.Low)
	}
	return end(r.Low) + " to " + end(r.High)
}

func routeCommand(client string, goal policy.Goal) string {
	return fmt.Sprintf("effort run --mode enforce --goal %s %s", goal, client)
}
