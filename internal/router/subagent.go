package router

import (
	"context"
	"fmt"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify"
	"effort/internal/router/policy"
)

// meetParent loads the main loop for a subagent that is given a task. One whose main loop cannot be read is routed
// like any other.
func (r *Router) meetParent(ctx context.Context, req *request) {
	st := req.facts.Step
	if !req.facts.PicksForSubagent() && req.settings.Policy.Trial == 0 {
		return
	}
	main, _, err := r.Store.Load(ctx, Key{Conversation: st.Conversation})
	if err != nil {
		return
	}
	req.facts.Parent = policy.Parent{State: main.Policy, Step: main.Last.Shape}
	if st.Task.Forked && req.facts.PicksForSubagent() && req.state.Last.Record == "" {
		req.state.Ledger = main.Ledger.Fork(st.Model, st.Wire)
	}
}

// judgeTask asks the classifier about a subagent's task. A service is shown the task alone, and keeps no memory of it.
func (r *Router) judgeTask(ctx context.Context, req *request) {
	started := time.Now()
	req.facts.QuotaNear = r.quotaNear(ctx, req.record)
	if service, remote := req.settings.Classifier.(classify.Service); remote {
		r.judgeInput(ctx, req, service, classify.Input{}, started.Add(service.Timeout()))
	} else {
		req.facts.Answers, _ = r.ask(ctx, req.settings, req.facts.Step, classify.Input{})
		req.state.Policy = policy.Advance(req.state.Policy, req.facts)
	}
	req.record.Timings.Classify = milliseconds(time.Since(started))
}

// chooseSubagentModel moves a subagent that starts with no cache to a cheaper model, and keeps it there.
func (req *request) chooseSubagentModel(choice policy.Choice) (reason string) {
	st, ledger := req.facts.Step, req.state.Ledger
	if req.state.Last.Record != "" {
		if st.Wire.SwitchesModel && ledger.Model != "" && req.state.Last.Shape.Model == st.Model {
			req.use(req.lookup(ledger.Model))
		}
		return ""
	}
	if !choice.Cheap {
		return ""
	}
	id := catalog.CheaperForATask(st.Model)
	switch cheaper := req.lookup(id); {
	case id == "":
		return fmt.Sprintf("the catalog has no model that does a whole task for less than %s", st.Model)
	case !st.Wire.SwitchesModel || st.Wire.Fixed:
		return fmt.Sprintf("this client cannot be moved to %s", id)
	case ledger.Expect(req.model, st.Wire, req.record.Time).Warm:
		return fmt.Sprintf("it shares a cache, which %s could not read", id)
	case cheaper.WindowIn(st.Client) < req.model.WindowIn(st.Client):
		// The client would go on compacting for the larger one.
		return fmt.Sprintf("%s has a smaller window", id)
	default:
		req.use(cheaper)
		return fmt.Sprintf("%s does such a task for less", id)
	}
}
