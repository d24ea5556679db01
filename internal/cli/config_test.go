package cli

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"effort/internal/config"
	"effort/internal/view/report"
)

func (d *machine) configure(text string) {
	d.t.Helper()
	if err := os.MkdirAll(d.paths.Data, 0o700); err != nil {
		d.t.Fatal(err)
	}
	if err := os.WriteFile(d.paths.Config, []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

func TestConfigSaysWhereEachValueCameFrom(t *testing.T) {
	d := newMachine(t)
	d.configure("goal = 'save'\nmode = 'off'\nupstream.openai = 'http://localhost:1'\n[phases.plan]\neffort = 'high'\n")
	t.Setenv("EFFORT_MODE", "Enforce")
	output := d.effort("config", "--json", "--shift-budget", "inf", "--ladder", "low, high", "--upstream", "gemini=http://localhost:2").text
	var got report.Settings
	if err := json.Unmarshal([]byte(output), &got); err != nil {
		t.Fatal(err)
	}
	for _, want := range [][3]string{
		{"goal", "save", d.paths.Config + ":1"},
		{"upstream.openai", "http://localhost:1", d.paths.Config + ":3"},
		{"phases.plan.effort", "high", d.paths.Config + ":5"},
		{"mode", "enforce", "EFFORT_MODE"},
		{"upstream.gemini", "http://localhost:2", "--upstream"},
		{"shift_budget", "inf", "--shift-budget"},
		{"ladder", "low,high", "--ladder"},
		{"keep_days", "90", "the default"},
		{"floor", "", "the default"},
	} {
		if !slices.ContainsFunc(got.Settings, func(row config.Listed) bool { return want == [3]string{row.Key, row.Value, row.Origin.String()} }) {
			t.Errorf("no row %q", want)
		}
	}
	d.effort("config", "Goal").has("save, balanced, quality", "EFFORT_GOAL").lacks("keep_days")
	d.exits(exitUsage, "config", "treshold").has("did you mean threshold?")
	d.exits(exitUsage, "config", "set", "goal", "save").has(d.paths.Config)
}

func TestConfigShowsNoCredential(t *testing.T) {
	d := newMachine(t)
	d.configure("systemone_key = 'plainword'\nsystemone_key_file = 'plainword'\ncheck = 'psql postgres://me:hunter2@localhost/db'\n")
	d.effort("config", "--store", "postgres://me:hunter2@localhost/db?password=hunter2").has("postgres://localhost/db").lacks("hunter2")
	d.effort("config").has("systemone_key", "psql").lacks("plainword", "hunter2")
	d.effort("config", "--json").lacks("plainword", "hunter2")
}
