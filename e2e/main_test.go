// Package e2e tests effort with the real clients against the stand-in provider.
package e2e

import (
	"os"
	"testing"

	"effort/e2e/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
