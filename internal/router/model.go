package router

import (
	"cmp"
	"fmt"

	"effort/internal/catalog"
	"effort/internal/router/policy"
	"effort/internal/router/shift"
	"effort/internal/router/step"
)

// chooseModel moves the request to the model that its routes name, or says why it stays.
// Going back to the client's own model is always allowed.
func (req *request) chooseModel(choice policy.Choice) (reason string) {
	st, ledger := req.facts.Step, req.state.Ledger
	if st.Loop == step.Subagent {
		return req.chooseSubagentModel(choice)
	}
	wanted := cmp.Or(choice.Model, st.Model)
	inForce := st.Model
	if st.Wire.SwitchesModel && st.Loop == step.Main && req.state.Last.Shape.Model == st.Model {
		inForce = cmp.Or(ledger.Model, st.Model)
	}
	switch {
	case wanted == st.Model && inForce == st.Model:
		return ""
	case !st.Wire.SwitchesModel:
		return fmt.Sprintf("this client cannot be moved to %s", wanted)
	case st.Wire.Fixed:
		req.use(req.lookup(inForce))
		return ""
	case wanted == st.Model:
		return ""
	case !req.settings.ModelSwitch:
		return fmt.Sprintf("moving to %s needs model_switch = true", wanted)
	}

	from, to := req.lookup(inForce), req.lookup(wanted)
	reason = shift.Switch(shift.ModelChange{
		From: from, To: to, Client: st.Client, ByUser: choice.ModelByUser, Budget: req.settings.ShiftBudget,
		Ledger: ledger, Wire: st.Wire, NewBytes: newBytes(st), Now: req.record.Time,
	})
	if reason == "" {
		req.use(to)
	}
	return reason
}

func (req *request) lookup(id string) catalog.Model {
	return req.settings.Catalog.Lookup(id, req.record.Time)
}

func (req *request) use(model catalog.Model) {
	if model.ID != req.facts.Step.Model {
		req.model, req.record.Model, req.record.ClientModel = model, model.ID, req.facts.Step.Model
	}
}

// newBytes sizes what the step adds to the last prompt.
func newBytes(st step.Step) int {
	size := len(st.Text)
	for _, message := range st.Messages {
		size += len(message)
	}
	for _, tool := range st.Tools {
		size += len(tool.Input) + len(tool.Output)
	}
	return size
}
