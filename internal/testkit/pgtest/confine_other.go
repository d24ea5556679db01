//go:build !linux

package pgtest

import "os/exec"

func confine(*exec.Cmd) {}
