//go:build unix

package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// failEach calls try with its first write failing, then its second, and so on, until it makes no write that fails.
func failEach(t *testing.T, try func(failed func() bool)) (writes int) {
	plain := write
	defer func() { write = plain }()
	for ; !t.Failed(); writes++ {
		made := 0
		write = func(change func() error) error {
			if made++; made == writes+1 {
				return syscall.ENOSPC
			}
			return change()
		}
		if try(func() bool { return made > writes }); made <= writes {
			break
		}
	}
	return writes
}

// randomWork returns a project's files, an agent's edits to each, and the user's.
func randomWork(seed uint64) (project, agent, user string) {
	kinds := [][3]string{
		{"seq 9 > F; chmod 600 F", "seq 99 > F"},
		{"seq 99 > F; ln F F.local", "echo short > F"},
		{"seq 9 > F; chmod 444 F", "rm F; seq 5 > F; chmod 555 F"},
		{"seq 9 > F", "echo agent >> F", "(echo user; seq 9) > F"},
		{"mkdir -p F/d; echo 1 > F/d/f", "rm -r F; echo file > F"},
		{"echo 1 > F", "rm F; mkdir -p F/d; echo 2 > F/d/f"},
		{"ln -s long F", "rm F; ln -s gone F"},
		{"mkdir F; echo 1 > F/f", "rm -r F"},
		{":", "mkdir -p F/d; echo new > F/d/f; chmod +x F/d/f"},
	}
	var scripts [3]string
	for i, kind := range rand.New(rand.NewPCG(seed, 1)).Perm(len(kinds)) {
		for who, script := range kinds[kind] {
			scripts[who] += strings.ReplaceAll(script, "F", fmt.Sprint("f", i)) + "\n"
		}
	}
	return scripts[0], scripts[1], scripts[2]
}

func TestAFailedWriteLeavesTheFilesAsTheyWere(t *testing.T) {
	for seed := range uint64(3) {
		files, agent, user := randomWork(seed)
		project, byHand := newProject(t, files), newProject(t, files+user+agent)
		tree, change := workOnACopy(t, project, agent, user)
		before := describe(project)
		writes := failEach(t, func(failed func() bool) {
			err := tree.Apply(change)
			if !failed() {
				return
			}
			if diff := cmp.Diff(before, describe(project)); !errors.Is(err, syscall.ENOSPC) || diff != "" {
				t.Errorf("seed %d: got %v\n%s", seed, err, diff)
			}
		})
		if t.Failed() {
			return
		}
		got, want := describe(project), describe(byHand)
		for _, all := range []map[string]string{got, want} {
			maps.DeleteFunc(all, func(name, _ string) bool { return strings.HasPrefix(name, ".git/") })
		}
		if diff := cmp.Diff(want, got); diff != "" || writes < 40 {
			t.Errorf("seed %d, after %d writes:\n%s", seed, writes, diff)
		}
	}
}

func TestAFailedWriteOutsideTheProjectIsReportedAndLeavesNothing(t *testing.T) {
	project, temp := newProject(t, ""), t.TempDir()
	t.Setenv("TMPDIR", temp)
	tree, before := must(Open(t.Context(), project)), describe(project)
	use := func(ctx context.Context) error {
		var backup Backup
		defer backup.Remove()
		base := must(tree.State(ctx, nil))
		if err := backup.Save(ctx, base, func(string) bool { return true }); err != nil {
			return err
		}
		kept, err := Compare(&State{}, base).Only(func(name string) bool { return name == "long" }).Keep()
		if err != nil {
			return err
		}
		defer os.RemoveAll(kept)
		copied, err := tree.Copy(ctx, base, ".claude/settings.local.json")
		if err != nil {
			return err
		}
		return copied.Remove()
	}
	failEach(t, func(failed func() bool) {
		err := use(t.Context())
		if left := must(os.ReadDir(temp)); (err != nil) != failed() || len(left) > 0 || !maps.Equal(before, describe(project)) {
			t.Errorf("got %v, and %v is left", err, left)
		}
	})
}
