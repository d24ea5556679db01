package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// CatchSignals keeps the signals that are meant for the client from ending this process, until release.
// Catch them before there is anything to clean up.
func CatchSignals() (signals <-chan os.Signal, release func()) {
	caught := make(chan os.Signal, len(relayed))
	for _, sig := range relayed {
		// A signal that nohup or a shell has turned off stays off for the client.
		if !signal.Ignored(sig) {
			signal.Notify(caught, sig)
		}
	}
	return caught, func() { signal.Stop(caught) }
}

// Supervise runs the client to its end, and sees that each signal reaches it once.
// It returns the exit code as a shell reports it: 128+n for signal n.
func Supervise(cmd *exec.Cmd, signals <-chan os.Signal) (int, error) {
	relay := newRelay()
	defer relay.close()
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("start the client: %w: check that it runs by itself", err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case sig := <-signals:
			relay.pass(sig, cmd.Process)
		case err := <-exited:
			return exitCode(err)
		}
	}
}

func exitCode(err error) (int, error) {
	if sig := killedBy(err); sig != nil {
		return SignalCode(sig), nil
	}
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// killedBy returns the signal behind an error of Wait, or nil.
func killedBy(err error) os.Signal {
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return status.Signal()
		}
	}
	return nil
}

// SignalCode returns the exit code by which a shell reports a signal.
func SignalCode(sig os.Signal) int {
	const signalBase = 128
	number, _ := sig.(syscall.Signal)
	return signalBase + int(number)
}
