package internal

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// A ban names packages as the go command does: "a/..." is a and all below it. Ours leave off "effort/internal/".
type ban struct {
	packages, except string
	why              string
	// viaStandard lets the standard library import them for itself, as fmt does os.
	viaStandard bool
}

var rules = []struct {
	packages string
	bans     []ban
}{
	{"classify router/level router/step router/policy router/shift router/record", []ban{
		{packages: "net net/http database/sql os/exec", why: "the core decides from values alone, so that every client and replay can share it"},
		{packages: "os syscall", viaStandard: true, why: "the core reads no file and no environment"},
		{packages: "log/...", why: "the core returns its reasons, and the caller logs them"},
		{packages: "router app config store/... door/... wire/... client/...", why: "these call the core, and hand it what it needs"},
	}},
	{"classify router/level router/step router/policy router/shift", []ban{
		{packages: "math/rand/... crypto/rand", viaStandard: true, why: "a replay must reach the same decision"},
	}},
	{"store", []ban{
		{
			packages: "effort/...",
			except: "store/row skills/skilllog classify catalog support/spelling " +
				"router/level router/step router/policy router/shift router/record",
			why: "the store knows its rows and the values in them, and none of the code that uses it",
		},
	}},
	{"testkit/standin", []ban{
		{packages: "effort/...", why: "a stand-in that shared our parsing would share our mistakes"},
	}},
	{"effort/cmd/effort", []ban{
		{packages: "testkit/... effort/tools/... effort/e2e/...", why: "test helpers and training do not ship"},
	}},
}

type goPackage struct {
	ImportPath, Dir string
	Standard        bool
	Imports         []string
}

func TestNoPackageDependsOnABannedOne(t *testing.T) {
	graph := listPackages(t)
	for _, rule := range rules {
		for _, name := range strings.Fields(rule.packages) {
			root := name
			if _, ok := graph[root]; !ok {
				root = "effort/internal/" + name
			}
			if _, ok := graph[root]; !ok {
				t.Errorf("there is no package %s", name)
			}
			for _, b := range rule.bans {
				if chain := b.find(graph, root); chain != nil {
					t.Errorf("%s\n\tis banned: %s", strings.Join(chain, " -> "), b.why)
				}
			}
		}
	}
}

// A ban on a package that has moved would never fail.
func TestEveryBannedPackageExists(t *testing.T) {
	paths := slices.Collect(maps.Keys(listPackages(t)))
	for _, rule := range rules {
		for _, b := range rule.bans {
			for _, pattern := range strings.Fields(b.packages + " " + b.except) {
				if !slices.ContainsFunc(paths, func(path string) bool { return matches(pattern, path) }) {
					t.Errorf("no package matches %s", pattern)
				}
			}
		}
	}
}

// find returns the shortest chain of imports from root to a banned package, or nil.
func (b ban) find(graph map[string]goPackage, root string) []string {
	seen := map[string]bool{}
	for queue := [][]string{{root}}; len(queue) > 0; queue = queue[1:] {
		importer := graph[queue[0][len(queue[0])-1]]
		if importer.Standard && b.viaStandard {
			continue
		}
		for _, path := range importer.Imports {
			chain := append(slices.Clone(queue[0]), path)
			if matches(b.packages, path) && !matches(b.except, path) {
				return chain
			}
			if !seen[path] {
				seen[path] = true
				queue = append(queue, chain)
			}
		}
	}
	return nil
}

func matches(patterns, path string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		name, below := strings.CutSuffix(pattern, "/...")
		for _, full := range []string{name, "effort/internal/" + name} {
			if path == full || below && strings.HasPrefix(path, full+"/") {
				return true
			}
		}
		return false
	})
}

func listPackages(t *testing.T) map[string]goPackage {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-json=ImportPath,Dir,Standard,Imports", "effort/...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	graph := map[string]goPackage{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		graph[p.ImportPath] = p
		// The go command reuses a test's result until something that the test itself opened changes.
		if matches("effort/...", p.ImportPath) {
			if _, err := os.ReadDir(p.Dir); err != nil {
				t.Fatal(err)
			}
		}
	}
	return graph
}
