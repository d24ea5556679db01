package config

import (
	"os"
	"slices"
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
	if said := strings.Join(c.Warnings, "\n"); len(c.Warnings) != 3 || !strings.Contains(said, "EFFORT_MODE") || !strings.Contains(said, "EFFORT_UPSTREAM") || !strings.Contains(said, "EFFORT_KEEP_DAYS") {
		t.Errorf("the warnings are %q", said)
	}
	if got, want := strings.Join(c.ProjectNotices(), "\n"), "this project's policy is in force, from settings.json: goal = save, routes, phases"; got != want {
		t.Errorf("the user is told %q", got)
	}
}

func TestAClientsSettingsNameNoHostCommandKeyOrFile(t *testing.T) {
	if got := strings.Join(policyKeys, " "); got != "goal floor ceiling subagents routes phases ladder" {
		t.Errorf("a project may set %s", got)
	}
	for _, info := range All() {
		reaches := info.Scope == Personal || info.Scope == Project
		if reaches && slices.ContainsFunc([]string{"URL", "PATH", "COMMAND", "KEY", "ADDR", "HASH"}, func(arg string) bool { return strings.Contains(info.Arg, arg) }) {
			t.Errorf("a client's settings can set %s, which takes a %s", info.Key, info.Arg)
		}
	}
}

func projectSets(name, value string) ClientVariable {
	return ClientVariable{Name: name, Value: value, File: "settings.json", InProject: true}
}

func TestOnlyTheUsersOwnClientSettingsSayWhetherToRouteAndAtWhatCost(t *testing.T) {
	for name, value := range map[string]string{
		"mode": "enforce", "shift_budget": "inf", "enabled": "false", "headless": "true", "model_switch": "true", "trial": "0.5", "inband": "on",
	} {
		for _, project := range []bool{true, false} {
			v := ClientVariable{Name: Info{Key: name}.Variable(), Value: value, File: "settings.json", InProject: project}
			c, err := Load(Input{Paths: PathsIn(t.TempDir()), Client: []ClientVariable{v}})
			if err != nil {
				t.Fatal(err)
			}
			if ignored := c.Origin(name).Source == FromDefault; ignored != project || (len(c.Warnings) == 1) != project || c.ProjectNotices() != nil {
				t.Errorf("%+v: the value is from %s, with %q and %q", v, c.Origin(name), c.Warnings, c.ProjectNotices())
			}
		}
	}
}

func TestAWrongValueInAClientsSettingsIsIgnoredAndNamed(t *testing.T) {
	own := []string{"EFFORT_GOAL=quality", "EFFORT_FLOOR=medium", "EFFORT_CEILING=high"}
	for _, wrong := range []ClientVariable{
		projectSets("EFFORT_GOAL", "cheap"),
		projectSets("EFFORT_FLOOR", "xhigh"),
		projectSets("EFFORT_CEILING", "low"),
		projectSets("EFFORT_ROUTES", "review=plan"),
		projectSets("EFFORT_ROUTES", `{ skills = { review = "none" } }`),
		projectSets("EFFORT_PHASES", `{ deep = { model = "unheard-of" } }`),
		{Name: "EFFORT_MODE", Value: "enforced", File: "settings.json"},
	} {
		in := Input{Paths: PathsIn(t.TempDir()), Environ: own, Client: []ClientVariable{wrong, projectSets("EFFORT_LADDER", "low,high")}}
		if !wrong.InProject {
			in.Environ = append([]string{wrong.Name + "=" + wrong.Value}, own...)
		}
		c, err := Load(in)
		if err == nil {
			c, err = c.Reload()
		}
		if err != nil {
			t.Fatalf("%+v: %v", wrong, err)
		}
		if len(c.Warnings) != 1 || !strings.HasPrefix(c.Warnings[0], wrong.Name+" in settings.json is ignored: ") {
			t.Errorf("%+v: the warnings are %q", wrong, c.Warnings)
		}
		notices := c.ProjectNotices()
		if Goal.Get(c) != "quality" || Floor.Get(c).String() != "medium" || Ceiling.Get(c).String() != "high" ||
			len(notices) != 1 || !strings.HasSuffix(notices[0], "settings.json: ladder = low,high") {
			t.Errorf("%+v: got %v and %q", wrong, c.Policy(), notices)
		}
	}

	in := Input{Paths: PathsIn(t.TempDir()), Environ: []string{"EFFORT_GOAL=cheap"}, Client: []ClientVariable{projectSets("EFFORT_GOAL", "cheap")}}
	if _, err := Load(in); err == nil || !strings.HasPrefix(err.Error(), "EFFORT_GOAL: ") {
		t.Errorf("the user's own mistake gave %v", err)
	}
}
