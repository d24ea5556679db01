//go:build unix

package proctree

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
)

// detach uses a session, not just a group, so that a password prompt fails at once where it would hang.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

type tree struct {
	root int
	// groups are those of the descendants. Agents start each command in a group of its own.
	groups []int
}

func (t *tree) terminate() {
	// Once the root has gone, nothing ties its children to it.
	t.groups = descendantGroups(t.root)
	// An agent that saw its command die first would tell the model, at a price.
	_ = syscall.Kill(-t.root, syscall.SIGTERM)
}

func (t *tree) kill() {
	for _, group := range append([]int{t.root}, t.groups...) {
		_ = syscall.Kill(-group, syscall.SIGKILL) // It may be gone already.
	}
}

// descendantGroups finds none on a system without ps.
func descendantGroups(root int) (groups []int) {
	listing, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=").Output()
	children, groupOf := map[int][]int{}, map[int]int{}
	for line := range strings.Lines(string(listing)) {
		var pid, parent, group int
		if _, err := fmt.Sscan(line, &pid, &parent, &group); err == nil {
			children[parent], groupOf[pid] = append(children[parent], pid), group
		}
	}
	for waiting := children[root]; len(waiting) > 0; waiting = append(waiting[1:], children[waiting[0]]...) {
		if group := groupOf[waiting[0]]; group != root && group > 1 {
			groups = append(groups, group)
		}
	}
	return groups
}
