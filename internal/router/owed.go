package router

import (
	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// owed returns how far a request goes towards a level when the store is failing. What the user asked for goes all the
// way. Anything else only leads back to the usual level, or up to the turn's minimum.
func (req *request) owed(choice policy.Choice, towards level.Level) level.Level {
	if choice.ByUser {
		return towards
	}
	inForce := req.inForce(choice.Level).Or(choice.Usual)
	least := min(inForce, choice.Usual)
	most := max(inForce, choice.Usual, req.snap(req.state.Policy.Turn.Minimum.Level()))
	return min(max(towards, least), most)
}

// withoutStore replaces an automatic choice that was made from a state which may be out of date.
func (req *request) withoutStore(choice policy.Choice) policy.Choice {
	const why = "store unavailable"
	return policy.Choice{
		Level: req.owed(choice, choice.Level), Usual: choice.Usual, Source: policy.SourceClient,
		Reason: why + ": the level only moves back to your own", Note: policy.RouterNote(why),
	}
}
