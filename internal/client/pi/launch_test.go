package pi

import (
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"effort/internal/router/level"
)

func TestPiReadsALevelAndUpstreamsAsTyped(t *testing.T) {
	for line, want := range map[string]level.Level{
		"--thinking high": level.High, "--model openai/gpt-6.2-sol:xhigh": level.XHigh, "--model qwen:7b": level.Unset, "-- --thinking low": level.Unset,
	} {
		if got := levelFlag(strings.Fields(line)); got != want {
			t.Errorf("%s gives %q, want %q", line, got, want)
		}
	}
	got := providerBases(map[string]*url.URL{"openai": {Scheme: "https", Host: "example.com", Path: "/a/v1"}})
	if diff := cmp.Diff(map[string]string{"openai": "https://example.com/a/v1", "openai-codex": "https://example.com/a/backend-api"}, got); diff != "" {
		t.Error(diff)
	}
}
