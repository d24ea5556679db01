package config

import (
	"os"
	"strings"
	"testing"
)

func TestAProjectSetsPolicyAndNothingElse(t *testing.T) {
	paths := PathsIn(t.TempDir())
	own := "[routes.skills]\nreview = 'plan'\nship = 'plan'\n[routes.prompts]\n'^a' = 'plan'\n"
	if err := os.WriteFile(paths.Config, []byte(own), 0o600); err != nil {
		t.Fatal(err)
	}
	in := Input{Paths: paths, Environ: []string{"EFFORT_GOAL=quality"}, Flags: map[string][]string{"mode": {"off"}}}
	for name, value := range map[string]string{
		"EFFORT_GOAL": "save", "EFFORT_MODE": "enforce", "NODE_ENV": "test",
		"EFFORT_PHASES": `{ quick = "low" }`, "EFFORT_ROUTES": `{ skills = { ship = "quick" }, prompts = { '^ab' = "quick" } }`,
		"EFFORT_UPSTREAM": "anthropic=https://elsewhere.example", "EFFORT_KEEP_DAYS": "1",
	} {
		in.Client = append(in.Client, ClientVariable{Name: name, Value: value, File: "settings.json", InProject: true})
	}
	c, err := Load(in)
	if err != nil {
		t.Fatal(err)
	}
	if Goal.Get(c) != "save" || Mode.Get(c) != "off" || len(Upstream.Get(c)) > 0 || KeepDays.Get(c) == 1 {
		t.Errorf("got %v", c.values)
	}
	if tables := c.Tables(); tables.Skills["review"] != "plan" || tables.Skills["ship"] != "quick" || len(tables.Prompts) != 2 || tables.Prompts[0].Phase != "quick" {
		t.Errorf("the project's routes do not lie over the user's: %+v", tables)
	}
	if said := strings.Join(c.Warnings, "\n"); len(c.Warnings) != 2 || !strings.Contains(said, "EFFORT_UPSTREAM") || !strings.Contains(said, "EFFORT_KEEP_DAYS") {
		t.Errorf("the warnings are %q", said)
	}

	in.Client = []ClientVariable{{Name: "EFFORT_ROUTES", Value: "review=plan", File: "settings.json"}}
	if _, err := Load(in); err == nil || !strings.Contains(err.Error(), "EFFORT_ROUTES in settings.json: this is not an inline TOML table") {
		t.Errorf("got %v", err)
	}
}
