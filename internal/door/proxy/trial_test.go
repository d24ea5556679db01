package proxy

import (
	"testing"
	"time"

	"effort/internal/measure/trial"
	"effort/internal/router/level"
	"effort/internal/router/policy"
)

func TestControlTurnsGoOutAtTheClientsLevel(t *testing.T) {
	r := newRig(t, Options{}, "trial=0.5")
	draws := []float64{0.1, 0.9, 0.1}
	r.app.Router.Draw = func() (draw float64) {
		draw, draws = draws[0], draws[1:]
		return draw
	}
	c := r.chat(inBandModel)
	c.ask("low one", "high")
	c.ask("low two", "high low")
	c.ask("low three, as you forgot the tests", "high low high")
	r.server.Close() // It waits for the last record.

	turns, err := r.app.Store.TrialTurns(t.Context(), time.Time{})
	r.must(err)
	units := trial.Units(turns)
	if len(units) != 3 || units[1].Outcome[trial.Corrections] != 1 {
		t.Fatalf("units: %+v", units)
	}
	for i, arm := range []policy.Arm{policy.Control, policy.Routed, policy.Control} {
		if u := units[i]; u.Draw.Arm != arm || u.Known.Pick != level.Low || u.Outcome[trial.Dollars] <= 0 {
			t.Errorf("unit %d: %+v", i, u)
		}
	}
	if misses := r.provider.Requests().Misses(); len(misses) > 0 {
		t.Errorf("lost the cache:\n%s", misses)
	}
}
