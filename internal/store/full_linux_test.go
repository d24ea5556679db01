package store

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A limit on the size of files stands in for a full disk. It binds a whole process, so the test runs in its own.
func TestAFullDiskIsFoundAndNamed(t *testing.T) {
	const inChild = "EFFORT_TEST_FULL_DISK"
	path := newPath(t)
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	var original syscall.Rlimit
	succeed(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &original))
	limit := func(size uint64) {
		succeed(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: original.Max}))
	}
	defer limit(original.Cur)
	open := openerAt(t, path)
	succeed(t, open(Options{}).Close())

	// The first limit stops the opening, and the second only a write.
	for _, size := range []uint64{1 << 10, 64 << 10} {
		limit(size)
		s := open(Options{Inspect: true})
		err := s.Check(t.Context())
		limit(original.Cur)
		if wantTrouble(t, err, ErrFull, path); strings.Contains(err.Error(), "aside") {
			t.Errorf("the advice would lose the edits: %v", err)
		}
		succeed(t, s.Close())
	}

	s := open(Options{Inspect: true})
	before := dump(t, s, allTables...)
	succeed(t, s.Check(t.Context()))
	same(t, dump(t, s, allTables...), before)
	succeed(t, s.Close())
	left, err := os.ReadDir(filepath.Dir(path))
	succeed(t, err)
	same(t, len(left), 1)
}
