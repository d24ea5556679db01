package proxy

import (
	"cmp"

	"effort/internal/router/step"
)

// recordNested logs each nested call as a side request. Added to the reply's own usage, it would be priced as the
// wrong model's, and be taken for part of the cached prompt.
func (x *exchange) recordNested() {
	for _, call := range x.reply.Nested {
		own := x.step
		decision := x.proxy.router.Decide(x.ctx, step.Step{
			Conversation: own.Conversation, Agent: own.Agent, Client: own.Client, Dir: own.Dir, Account: own.Account,
			Loop: step.Side, Kind: step.Unknown, Model: cmp.Or(call.Model, own.Model), Wire: step.Wire{Fixed: true},
		})
		x.proxy.router.Finish(x.ctx, decision.Record, step.Outcome{Status: x.outcome.Status, Usage: call.Usage})
	}
}
