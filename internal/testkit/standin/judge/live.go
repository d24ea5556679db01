package judge

import (
	"cmp"
	"net/url"
	"os"
	"testing"

	"effort/internal/support/redact"
)

// liveKeyVariable is never one that the product reads, so a developer's own key cannot start paid calls.
const liveKeyVariable = "EFFORT_TEST_SYSTEMONE_KEY"

// Live returns the real service to run in the stand-in's place, or skips the test when no key is set.
func Live(t testing.TB, defaultURL, defaultModel string) (address *url.URL, model string, key redact.Secret) {
	t.Helper()
	if key = redact.Secret(os.Getenv(liveKeyVariable)); key == "" {
		t.Skip("no live service: set " + liveKeyVariable + " to run against one")
	}
	address, err := url.Parse(cmp.Or(os.Getenv("EFFORT_TEST_SYSTEMONE_URL"), defaultURL))
	if err != nil {
		t.Fatal(err)
	}
	return address, cmp.Or(os.Getenv("EFFORT_TEST_SYSTEMONE_MODEL"), defaultModel), key
}
