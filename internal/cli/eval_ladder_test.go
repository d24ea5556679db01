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
)

func TestTheCatalogsRungsAreThoseChosenFromTheTrials(t *testing.T) {
	data := os.Getenv("EFFORT_TEST_DATA")
	if data == "" {
		t.Skip("EFFORT_TEST_DATA is not set")
	}
	t.Setenv(config.HomeVariable, t.TempDir())
	var stdout, stderr strings.Builder
	Execute(t.Context(), []string{"eval", "ladder", "--json", filepath.Join(data, "deepswe", "trials.jsonl.xz")}, nil, &stdout, &stderr)
	var replay struct{ Models []ladder.Evaluation }
	if err := json.Unmarshal([]byte(stdout.String()), &replay); err != nil {
		t.Fatal(err, stderr.String())
	}
	byModel := map[string]ladder.Evaluation{}
	for _, e := range replay.Models {
		byModel[e.Model] = e
	}
	for _, id := range catalog.Builtin().IDs() {
		entry, _ := catalog.Builtin().Entry(id)
		if chosen := byModel[strings.ReplaceAll(id, ".", "-")].Rungs; !slices.Equal(chosen, entry.Ladder) {
			t.Errorf("%s: the catalog has %v, the trials give %v", id, entry.Ladder, chosen)
		}
	}

	rows := byModel["claude-opus-5"].Rows
	versus := rows[slices.IndexFunc(rows, func(row ladder.Row) bool { return row.Rungs.String() == "xhigh" })].Versus
	if versus.SuccessGain.Value < 0 || versus.CostRatio.Value > 0.5 {
		t.Errorf("on Opus 5 the ladder must match one try at xhigh for half the cost: got %+v", versus)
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
