// Package proptest runs property tests from a fixed seed, so that a run can be repeated. Only tests import it.
package proptest

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var seedOnce = sync.OnceValue(func() error {
	if flag.Lookup("rapid.seed").Value.String() != "0" {
		return nil
	}
	return flag.Set("rapid.seed", "1")
})

// Check is rapid.Check with seed 1, unless -rapid.seed names another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := seedOnce(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}
