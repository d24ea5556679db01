//go:build unix

package harness

import (
	"os/exec"
	"syscall"
)

func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// killGroup ignores the error: the group is usually gone already.
func killGroup(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }
