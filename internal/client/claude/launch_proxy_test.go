package claude

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestClaudeBaseFollowsTheStrongestSettingOrDeclines(t *testing.T) {
	t.Setenv(baseVariable, "https://shell.example")
	for _, variable := range cloudVariables {
		t.Setenv(variable, "")
	}
	env := func(members string) settingsLayer {
		return settingsLayer{Result: gjson.Parse(`{"env":{` + members + `}}`)}
	}
	saved := []settingsLayer{env(`"ANTHROPIC_BASE_URL":"https://saved.example/x"`)}
	for want, layers := range map[string]settingsLayers{
		"https://shell.example":   {},
		"https://saved.example/x": {files: saved},
		"https://flag.example":    {files: saved, given: env(`"ANTHROPIC_BASE_URL":"https://flag.example"`)},
		"CLAUDE_CODE_USE_BEDROCK": {given: env(`"CLAUDE_CODE_USE_BEDROCK":1`)},
		"CLAUDE_CODE_USE_VERTEX":  {given: env(`"CLAUDE_CODE_USE_VERTEX":"True"`)},
		"CLAUDE_CODE_USE_GATEWAY": {given: env(`"CLAUDE_CODE_USE_GATEWAY":"1"`)},
		"GOOGLE_CLOUD":            {given: env(`"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD":"1"`)},
		"managed settings":        {managed: saved},
		"not a plain":             {given: env(`"ANTHROPIC_BASE_URL":"gateway.example"`)},
	} {
		if base, err := baseURL(layers); err == nil && base.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, %v, want %s", base, err, want)
		}
	}
}
