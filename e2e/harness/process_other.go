//go:build !unix

package harness

import "os/exec"

// The harness needs a Unix system. These only let the tree build elsewhere, where no test gets as far as a process.

func ownGroup(*exec.Cmd) {}

func killGroup(int) {}
