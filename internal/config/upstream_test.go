package config

import (
	"slices"
	"testing"
)

func TestUpstreamsTakeAnyNameButASlipForAProvider(t *testing.T) {
	in := withFile(t, "[upstream]\nOpenRouter = 'http://a/api/v1/'\n'llama.cpp' = 'http://b'\nopenai = 'http://c'\n")
	in.Flags = map[string][]string{"upstream": {"ollama=http://d", "openai-eu=http://e"}}
	c, err := Load(in)
	if err != nil {
		t.Fatal(err)
	}
	if names := UpstreamNames(c); !slices.Equal(names, []string{"llama.cpp", "ollama", "openai_eu", "openrouter"}) {
		t.Errorf("the names are %q", names)
	}
	for _, name := range []string{"opnai", "open-ai", "antropic", "two words", "v1", ""} {
		if _, err := upstreamName(name); err == nil {
			t.Errorf("%q was taken as a name", name)
		}
	}
}
