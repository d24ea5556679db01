package config

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/policy"
)

var testCommand = define(Info{Key: "test_command", Arg: "CMD", Help: "a command", Scope: UserOnly},
	Scalar(func(text string) (string, error) { return text, nil }))

func withFile(t *testing.T, content string) Input {
	t.Helper()
	paths := PathsIn(t.TempDir())
	if err := os.WriteFile(paths.Config, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Input{Paths: paths}
}

func mustLoad(t *testing.T, in Input) *Config {
	t.Helper()
	c, err := Load(in)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDefaultsNeedNoFile(t *testing.T) {
	c := mustLoad(t, Input{Paths: PathsIn(filepath.Join(t.TempDir(), "absent"))})
	want := policy.Settings{Mode: policy.Shadow, Goal: policy.Balanced, Steps: policy.Raise, Confidence: 0.85, Seats: policy.DefaultSeats(), Subagents: policy.SubagentsAuto}
	want.Tables = policy.Tables{Phases: policy.DefaultPhases(), Skills: map[string]string{}, Agents: map[string]string{}, Cues: map[string]string{}}
	if !reflect.DeepEqual(c.Policy(), want) || ShiftBudget.Get(c) != 0.02 || InBand.Get(c) != InBandAuto || PromptChars.Get(c) != 200 {
		t.Errorf("got %v", c.values)
	}
}

func TestFlagBeatsVariableBeatsFile(t *testing.T) {
	in := withFile(t, "mode = 'off'\ngoal = 'save'\nsteps = 'rule'\n[upstream]\nopenai = 'http://a'\ngemini = 'http://b/'\n")
	in.Environ = []string{"EFFORT_MODE=shadow", "EFFORT_GOAL=quality", "EFFORT_STEPS=", "EFFORT_UPSTREAM=anthropic=http://c, openai=http://d"}
	in.Flags = map[string][]string{"mode": {"enforce"}, "upstream": {"OpenAI=http://e/base/"}}
	c := mustLoad(t, in)
	if got := c.Policy(); got.Mode != policy.Enforce || got.Goal != policy.Quality || got.Steps != policy.Rule {
		t.Errorf("got %+v", c.Policy())
	}
	for provider, want := range map[string]string{"gemini": "http://b", "anthropic": "http://c", "openai": "http://e/base"} {
		if got := Upstream.Get(c)[provider].String(); got != want {
			t.Errorf("%s: got %s, want %s", provider, got, want)
		}
	}
	for key, want := range map[string]string{"mode": "--mode", "goal": "EFFORT_GOAL", "steps": in.Paths.Config + ":3", "floor": "the default"} {
		if got := c.Origin(key).String(); got != want {
			t.Errorf("%s: from %s, want %s", key, got, want)
		}
	}
}

func TestAFileAsPeopleSaveItGivesTheCleanResult(t *testing.T) {
	const clean = "mode = \"enforce\"\nshift_budget = inf\nprompt_chars = 0\n"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(windows)
	for _, content := range []string{clean, "\ufeff" + windows, little, big, "  Mode=' ENFORCE '\nShift-Budget = \"Inf\"\nprompt-chars='0'"} {
		c := mustLoad(t, withFile(t, content))
		if Mode.Get(c) != policy.Enforce || !math.IsInf(ShiftBudget.Get(c), 1) || PromptChars.Get(c) != 0 {
			t.Errorf("%q: got %v", content, c.values)
		}
	}
}

func TestAMistakeNamesItsPlaceAndTheFix(t *testing.T) {
	for content, want := range map[string]string{
		"# mine\nshift_budgt = 1":                    `:2: shift_budgt: unknown key: did you mean "shift_budget"?`,
		"budget = 1":                                 `:1: budget: unknown key: did you mean "shift_budget"?`,
		"\r\n\r\nmode = 'enfroce'\r\n":               `:3: mode: unknown value "enfroce": did you mean "enforce"?`,
		"mode = true":                                `:1: mode: unknown value "true": use off, shadow or enforce`,
		"goal = 'save'\nmode = enforce\n":            `:2: mode: this is not valid TOML: write mode = "enforce"`,
		"mode = “enforce”":                           `:1: mode: this is not valid TOML: write mode = "enforce"`,
		"mode: off":                                  `:1: mode: this is not valid TOML: write mode = "off"`,
		"mode = 'off'\nmode = 'off'":                 `:2: mode: `,
		"mode = 'off'\nMODE = 'off'":                 `:2: MODE: line 1 already sets mode`,
		"mode = ['off']":                             `:1: mode: this is a list`,
		"[mode]":                                     `:1: mode: this is a table`,
		"shift_budget = nan":                         `:1: shift_budget: cannot use "NaN": give dollars`,
		"shift_budget = -1":                          `:1: shift_budget: cannot use "-1"`,
		"threshold = 1.5":                            `:1: threshold: cannot use "1.5"`,
		"prompt_chars = 201":                         `:1: prompt_chars: cannot use "201": give a whole number from 0 to 200`,
		"keep_days = 1.5":                            `:1: keep_days: cannot use "1.5"`,
		"ceiling = 'low'\nfloor = 'high'":            `:2: the floor, high, is above the ceiling, low`,
		"[upstream]\nopnai = 'http://a'":             `:2: upstream.opnai: unknown key: did you mean "openai"?`,
		"[upstream]\nopenai = 'localhost:1'":         `:2: upstream.openai: this is not an http or https URL`,
		"[upstream]\nmode = 'off'":                   `:2: upstream.mode: mode does not belong to a table: move it above`,
		"upstream = 'http://a/?b=c'":                 `:1: upstream: name the provider too`,
		"[models.'a.b']\n\nlevles = []":              `:3: models."a.b".levles: unknown key: did you mean "levels"?`,
		"[models.a]\nlevels = ['low', 'hihg']":       `:2: models.a.levels: unknown value "hihg": did you mean "high"?`,
		"[models.gpt-6.2-sol]\nwindow = 1":           `write [models."gpt-6.2-sol"]`,
		"[models.a]\nlike = 'claude-opsu-5-5'":       `:2: models.a.like: the catalog has no model "claude-opsu-5-5": did you mean "claude-opus-5-5"?`,
		"[models.a]\nprice = { input = 1 }":          `:2: models.a.price: the price is incomplete`,
		"[models.a]\nprice = { input = inf }":        `:2: models.a.price.input: cannot use "+Inf"`,
		"[models.a]\nlarge_above = 5":                `:1: models.a: large_above needs a large_price`,
		"#" + strings.Repeat("x", maxFileBytes):      `: the file is over 256 KiB`,
		"a = " + strings.Repeat("[", maxFileBytes/2): `:1: a: `,
	} {
		in := withFile(t, content)
		_, err := Load(in)
		if _, is := errors.AsType[*Error](err); !is || !strings.HasPrefix(err.Error(), in.Paths.Config) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q:\n got %v\nwant %s", content, err, want)
		}
	}
}

func TestAMistakeInAFlagOrAVariableNamesIt(t *testing.T) {
	for want, in := range map[string]Input{
		`EFFORT_GOAL: unknown value "sav": did you mean "save"?`: {Environ: []string{"EFFORT_GOAL=sav"}},
		`--shift-budget: cannot use "lots"`:                      {Flags: map[string][]string{"shift_budget": {"lots"}}},
		`--upstream: openai: the URL has a login`:                {Flags: map[string][]string{"upstream": {"openai=http://me:hunter2@a"}}},
	} {
		if _, err := Load(in); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOnlyAVariableNearOneOfOursIsWarnedOf(t *testing.T) {
	c := mustLoad(t, Input{Environ: []string{"EFFORT_SHIFT_BUGET=1", "EFFORT_TEST_DATA=x", "EFFORT_HOME=x", "EFFORT_SOCKET=x"}})
	if len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], "did you mean EFFORT_SHIFT_BUDGET?") {
		t.Errorf("got %q", c.Warnings)
	}
}

func TestAUserOnlySettingIgnoresWhatARepositoryCanSet(t *testing.T) {
	in := withFile(t, "test_command = 'from the file'")
	in.Environ = []string{"EFFORT_TEST_COMMAND=from the variable"}
	if c := mustLoad(t, in); testCommand.Get(c) != "from the file" || len(c.Warnings) != 1 {
		t.Errorf("got %q with warnings %q", testCommand.Get(c), c.Warnings)
	}
	in.Paths.InProject = true
	if c := mustLoad(t, in); testCommand.Get(c) != "" || len(c.Warnings) != 2 {
		t.Errorf("got %q with warnings %q", testCommand.Get(c), c.Warnings)
	}
	in.Flags = map[string][]string{"test_command": {"from the flag"}}
	if got := testCommand.Get(mustLoad(t, in)); got != "from the flag" {
		t.Errorf("got %q", got)
	}
}

func TestModelTablesChangeOnlyWhatTheyName(t *testing.T) {
	c := mustLoad(t, withFile(t, `
[models."claude-opus-5-5"]
in-band = "none"
price.output = 15
[models."gemini-3.8-flash"]
price.read = 0.05
[models."claude-opus-5-7"]
like = "claude-opus-5-5"
[models.local]
levels = ["High", "low"]
short_lifetime = "10m"
price = { input = 1, read = 0.1, output = 2 }
`))
	lookup := func(id string) catalog.Model {
		return c.Catalog().Lookup(id, time.Date(2027, 6, 1, 0, 0, 0, 0, time.UTC))
	}
	if m := lookup("claude-opus-5-5"); m.InBand != "" || m.Price.Output != 15 || m.Price.Input != 4 || m.Default != level.Medium {
		t.Errorf("overridden: %+v", m)
	}
	if m := lookup("gemini-3.8-flash"); m.Price.Read != 0.05 {
		t.Errorf("a dated change replaced the user's price: %+v", m)
	}
	if m := lookup("claude-opus-5-7[1m]"); !m.Known || m.InBand != catalog.WithInput || m.Price.Output != 20 {
		t.Errorf("copied: %+v", m)
	}
	if m := lookup("local"); !m.Known || m.Levels[0] != level.Low || m.Price.WriteLong != 1 || m.LongLifetime != 10*time.Minute {
		t.Errorf("added: %+v", m)
	}
}
