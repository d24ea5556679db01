package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"effort/internal/catalog"
	"effort/internal/config"
	"effort/internal/solve/ladder"
	"effort/internal/testkit/publicdata"
)

func TestTheCatalogsRungsFollowTheTrials(t *testing.T) {
	trials := publicdata.Path(t, "deepswe/trials.jsonl.xz")
	t.Setenv(config.HomeVariable, t.TempDir())
	replay := func(flags ...string) []ladder.Evaluation {
		var stdout, stderr strings.Builder
		Execute(t.Context(), append([]string{"eval", "ladder", "--json", trials}, flags...), nil, &stdout, &stderr)
		var replayed struct{ Models []ladder.Evaluation }
		if err := json.Unmarshal([]byte(stdout.String()), &replayed); err != nil {
			t.Fatal(err, stderr.String())
		}
		return replayed.Models
	}
	chosen, want := replay(), map[string]ladder.Rungs{}
	for _, e := range replay("--ladder", "low,medium,high") {
		success := func(rungs string, missed float64) float64 {
			return e.Rows[slices.IndexFunc(e.Rows, func(row ladder.Row) bool { return row.Rungs.String() == rungs && row.Missed == missed })].Success.Value
		}
		if want[e.Model] = e.Rungs; success("low,medium,high", 0.25) < success("high", 0)-0.01 {
			want[e.Model] = chosen[slices.IndexFunc(chosen, func(c ladder.Evaluation) bool { return c.Model == e.Model })].Rungs
		}
	}
	for _, id := range catalog.Builtin().IDs() {
		entry, _ := catalog.Builtin().Entry(id)
		name := strings.ReplaceAll(id, ".", "-")
		if rungs, measured := want[name]; measured && !slices.Equal(rungs, entry.Rungs()) {
			t.Errorf("%s: the catalog has %v, the trials give %v", id, entry.Rungs(), rungs)
		}
		delete(want, name)
	}
	if len(want) > 0 || len(chosen) == 0 {
		t.Errorf("of %d models, these are not in the catalog: %v", len(chosen), want)
	}
}

func TestEvalLadderSaysWhatItLeavesOut(t *testing.T) {
	m, path := newMachine(t), filepath.Join(t.TempDir(), "trials.jsonl")
	const trials = `{"task":1,"model":"m","effort":"low","f2p_passed":1.0,"f2p_total":2.0,"cost_usd":1}
{"task":"1","model":"m ","effort":"high","f2p_passed":"0","f2p_total":2e0,"cost_usd":"3"}
{"task":1,"model":"m","effort":"low","f2p_passed":0,"f2p_total":0,"cost_usd":1}
{"task":1,"model":"m","effort":null,"f2p_passed":2,"f2p_total":2,"cost_usd":1}
{"task":1,"model":"m","effort":"hihg","f2p_passed":2,"f2p_total":2,"cost_usd":1}
{"task":2,"model":"m","effort":"low","f2p_passed":2,"f2p_total":2,"cost_usd":1}
`
	if err := os.WriteFile(path, []byte(trials), 0o600); err != nil {
		t.Fatal(err)
	}
	m.effort("eval", "ladder", "--ladder", "low,high", path).has("scored on 1 tasks; 1 more left out", "0.0% (0-0)  $4.00")
	m.effort("eval", "ladder", "--ladder", "low,high", "--json", path).has("is no level: 2", "f2p_total is 0: 1", `"incomplete_tasks":1`)
}
