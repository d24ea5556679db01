// Package sdk tests `effort serve` and the stand-in with the vendors' own SDKs. It is a module of its own, so that
// the product does not depend on them.
package sdk

import (
	"os"
	"strings"
	"testing"

	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

const (
	chore = "commit this"
	hard  = "why does this deadlock under load?"
)

var cacheablePrompt = strings.Repeat("Be brief. ", 2000)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// rig is `effort serve` in front of the stand-in.
type rig struct {
	*harness.World
	t      *testing.T
	server *harness.Server
}

// newRig takes settings as NAME=value.
func newRig(t *testing.T, variables ...string) *rig {
	r := &rig{World: harness.New(t), t: t}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		r.Setenv(name, value)
	}
	r.restart()
	return r
}

// restart starts a new process on the same store.
func (r *rig) restart() {
	if r.server != nil {
		r.server.Stop()
	}
	r.server = r.Serve("--mode", "enforce")
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) last() *standin.Request {
	requests := r.Provider.Requests()
	return requests[len(requests)-1]
}
