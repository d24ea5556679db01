package cli

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"effort/internal/config"
	"effort/internal/view/report"
)

func (m *machine) configure(text string) {
	m.t.Helper()
	if err := os.MkdirAll(m.paths.Data, 0o700); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(m.paths.Config, []byte(text), 0o600); err != nil {
		m.t.Fatal(err)
	}
}

func TestConfigSaysWhereEachValueCameFrom(t *testing.T) {
	m := newMachine(t)
	m.configure("goal = 'save'\nmode = 'off'\nupstream.openai = 'http://localhost:1'\n[phases.plan]\neffort = 'high'\n")
	t.Setenv("EFFORT_MODE", "Enforce")
	output := m.effort("config", "--json", "--shift-budget", "inf", "--ladder", "low, high", "--upstream", "gemini=http://localhost:2").text
	var got report.Settings
	if err := json.Unmarshal([]byte(output), &got); err != nil {
		t.Fatal(err)
	}
	for _, want := range [][3]string{
		{"goal", "save", m.paths.Config + ":1"},
		{"upstream.openai", "http://localhost:1", m.paths.Config + ":3"},
		{"phases.plan.effort", "high", m.paths.Config + ":5"},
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
	m.effort("config").has("goal", "phases.plan.effort").lacks("keep_days")
	m.effort("config", "--all").has("keep_days")
	m.effort("config", "Goal").has("save, balanced, quality", "EFFORT_GOAL").lacks("keep_days")
	m.exits(exitUsage, "config", "treshold").has("did you mean threshold?")
	m.exits(exitUsage, "config", "set", "goal", "save").has(m.paths.Config)
}

func TestConfigShowsNoCredential(t *testing.T) {
	m := newMachine(t)
	m.configure("systemone_key = 'plainword'\nsystemone_key_file = 'plainword'\ncheck = 'psql postgres://me:hunter2@localhost/db'\n")
	m.effort("config", "--store", "postgres://me:hunter2@localhost/db?password=hunter2").has("postgres://localhost/db").lacks("hunter2")
	m.effort("config").has("systemone_key", "psql").lacks("plainword", "hunter2")
	m.effort("config", "--json").lacks("plainword", "hunter2")
}
