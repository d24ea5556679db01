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
