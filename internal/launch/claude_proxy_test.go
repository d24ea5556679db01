package launch

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestClaudeBaseFollowsTheStrongestSettingOrDeclines(t *testing.T) {
	t.Setenv(claudeBaseVariable, "https://shell.example")
	for _, variable := range claudeClouds {
		t.Setenv(variable, "")
	}
	env := func(members string) gjson.Result { return gjson.Parse(`{"env":{` + members + `}}`) }
	saved := []gjson.Result{env(`"ANTHROPIC_BASE_URL":"https://saved.example/x"`)}
	for want, layers := range map[string]claudeLayers{
		"https://shell.example":   {},
		"https://saved.example/x": {files: saved},
		"https://flag.example":    {files: saved, given: env(`"ANTHROPIC_BASE_URL":"https://flag.example"`)},
		"CLAUDE_CODE_USE_BEDROCK": {given: env(`"CLAUDE_CODE_USE_BEDROCK":1`)},
		"CLAUDE_CODE_USE_VERTEX":  {given: env(`"CLAUDE_CODE_USE_VERTEX":"True"`)},
		"managed settings":        {managed: saved[0]},
		"not a plain":             {given: env(`"ANTHROPIC_BASE_URL":"gateway.example"`)},
	} {
		if base, err := claudeBase(layers); err == nil && base.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, %v, want %s", base, err, want)
		}
	}
}

func TestWithoutOptionStopsAtTheSeparator(t *testing.T) {
	got := withoutOption(strings.Fields("--settings a -p --settings=b -- --settings c"), "--settings")
	if want := strings.Fields("-p -- --settings c"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
