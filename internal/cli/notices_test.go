package cli

import (
	"testing"

	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/store"
)

func TestTheBillIsExplainedOncePerGoal(t *testing.T) {
	paths := config.PathsIn(t.TempDir())
	for _, run := range []struct {
		mode, goal string
		want       bool
	}{{"shadow", "balanced", false}, {"enforce", "balanced", true}, {"enforce", "balanced", false}, {"enforce", "quality", true}} {
		cfg, err := config.Load(config.Input{Paths: paths, Flags: map[string][]string{"mode": {run.mode}, "goal": {run.goal}}})
		if err != nil {
			t.Fatal(err)
		}
		s := store.Open(paths.Store(), store.Options{})
		if _, first := billNotice(t.Context(), cfg, s, level.Medium); first != run.want {
			t.Errorf("%+v: first = %t", run, first)
		}
		s.Close()
	}
}
