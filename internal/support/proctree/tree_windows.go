package proctree

import (
	"os/exec"
	"strconv"
	"syscall"
)

func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

type tree struct{ root int }

func (t *tree) terminate() {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(t.root)).Run()
}

// kill has nothing left to do: terminate is final here, and an exited root's number may be another's by now.
func (t *tree) kill() {}
