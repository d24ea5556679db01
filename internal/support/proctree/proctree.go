// Package proctree runs a program so that its children end with it.
package proctree

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// grace is how long a program has to clean up, and how long its children may hold its output open.
const grace = 2 * time.Second

// Run runs cmd away from the terminal, and then ends what it left in its process group. When ctx ends first,
// that group is asked to stop, and then killed with all that descends from the program.
// The error is ctx's cause, or why the program could not start. An exit code is not an error.
func Run(ctx context.Context, cmd *exec.Cmd) (code int, err error) {
	if ctx.Err() != nil {
		return -1, context.Cause(ctx)
	}
	detach(cmd)
	cmd.WaitDelay = grace
	if err := cmd.Start(); err != nil {
		return -1, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	family := tree{root: cmd.Process.Pid}

	select {
	case err = <-exited:
		family.kill()
		if _, ran := errors.AsType[*exec.ExitError](err); ran || errors.Is(err, exec.ErrWaitDelay) {
			err = nil
		}
		return cmd.ProcessState.ExitCode(), err
	case <-ctx.Done():
	}
	family.terminate()
	force := time.AfterFunc(grace, family.kill)
	<-exited
	force.Stop()
	family.kill()
	return -1, context.Cause(ctx)
}
