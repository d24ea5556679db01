package launch

import (
	"slices"
	"strings"
	"testing"
)

func TestLoopbackBypassesTheUsersProxy(t *testing.T) {
	env := map[string]string{"http_proxy": "http://localhost:3128", "no_proxy": "corp"}
	got := BypassProxyForLoopback(func(name string) string { return env[name] })
	if want := []string{"NO_PROXY=corp,127.0.0.1", "no_proxy=corp,127.0.0.1"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTakeStopsAtTheSeparator(t *testing.T) {
	value, got := Args(strings.Fields("--settings a -p --settings=b -- --settings c")).Take("--settings")
	if want := strings.Fields("-p -- --settings c"); value != "b" || !slices.Equal(got, want) {
		t.Errorf("got %q and %q", value, got)
	}
}

func TestVersionsCompareByNumber(t *testing.T) {
	if got := VersionIn("codex-cli 0.9.12 (beta)\n"); got != "0.9.12" || !got.Before("0.72.0") || got.Before("0.9.12") || got.Before("0.9.2") {
		t.Errorf("%q is compared wrongly", got)
	}
}
