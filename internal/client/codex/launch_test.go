package codex

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"effort/internal/catalog"
	"effort/internal/client/launch"
	"effort/internal/router/level"
)

func TestCodexLevelInEverySpelling(t *testing.T) {
	for _, args := range [][]string{
		{"-c", "model_reasoning_effort=high"},
		{"exec", "-cmodel_reasoning_effort='high'"},
		{"-c=model_reasoning_effort = \"high\""},
		{"-m", "login", "--config", "model_reasoning_effort=low", "--config=model_reasoning_effort=high"},
		{"-c", "model_reasoning_effort=high", "--", "-c", "model_reasoning_effort=low"},
	} {
		if line := parseArgs(args); line.overrides[effortKey] != "high" || line.callsNoModel {
			t.Errorf("%q gave %+v", args, line)
		}
	}
}

func TestCodexRedirectOutlastsTheUsersOwn(t *testing.T) {
	got := parseArgs(strings.Fields("exec -c a.b=1 -c a.bc=2 hi")).redirect("a.b.url", "u")
	if want := `-c a.b.url="u" exec -c a.b=1 -c a.b.url="u" -c a.bc=2 hi`; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestCodexProfileOverridesTheSavedLevel(t *testing.T) {
	home := t.TempDir()
	t.Setenv("CODEX_HOME", home)
	for name, text := range map[string]string{"config.toml": "\uFEFFmodel_reasoning_effort = 'low'\r\n", "deep.config.toml": "model_reasoning_effort = 'xhigh'"} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]string{"exec": "low", "exec -p deep": "xhigh"} {
		if got, err := readConfig(parseArgs(strings.Fields(args))); got[effortKey] != want {
			t.Errorf("%s: got %v, %v, want %s", args, got, err, want)
		}
	}
}

func TestCodexEndpointsThatCannotBeRouted(t *testing.T) {
	for _, settings := range []configValues{
		{"model_provider": "ollama"},
		{"model_provider": "p", "model_providers.p.base_url": "http://localhost/v1", "model_providers.p.aws.region": "r"},
		{baseKey: "localhost:8080"},
	} {
		if _, err := findEndpoint(settings); err == nil {
			t.Errorf("%v was accepted", settings)
		}
	}
}

func TestCodexCommandsThatAreNotRouted(t *testing.T) {
	for args, callsNoModel := range map[string]bool{
		"--cloud": false, "app-server daemon start": false, "app-server proxy": false, "remote-control": false,
		"app-server generate-ts": true, "app-server --print-startup-config": true, "doctor": true,
	} {
		_, err := prepareLaunch(t.Context(), &launch.Run{Args: strings.Fields(args)})
		if err == nil || errors.Is(err, launch.ErrNoModelCalls) != callsNoModel {
			t.Errorf("%s: got %v", args, err)
		}
	}
}

func TestACodexThatDropsOverridesIsDeclined(t *testing.T) {
	for script, declined := range map[string]bool{
		`echo "error: unexpected argument '-c' found" >&2; exit 2`: true,
		`echo "hooks   stable   true"`:                             true,
		`echo "invalid type: sequence" >&2; exit 1`:                false,
	} {
		program := filepath.Join(t.TempDir(), "codex")
		if err := os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := checkTakesOverrides(t.Context(), program); (err != nil) != declined {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func TestTheBillNoticeKnowsCodexsLevelBeforeItStarts(t *testing.T) {
	for _, c := range []struct {
		args  string
		saved configValues
		want  level.Level
	}{
		{"", configValues{}, level.Low},
		{"-m gpt-40.1-astra", configValues{}, level.Low},
		{"", configValues{"model": "gpt-5.5"}, level.Medium},
		{"-m unheard-of", configValues{}, level.Unset},
		{"", configValues{effortKey: "high"}, level.High},
		{"", configValues{effortKey: "persistent"}, level.Unset},
		{"-c model_reasoning_effort=xhigh", configValues{}, level.Unset},
	} {
		if got := usualLevel(catalog.Builtin(), parseArgs(strings.Fields(c.args)), c.saved); got != c.want {
			t.Errorf("%q with %v: got %q, want %q", c.args, c.saved, got, c.want)
		}
	}
}
