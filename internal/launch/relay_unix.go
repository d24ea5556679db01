//go:build unix

package launch

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

var relayed = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP}

// relay passes on the signals that the client did not get by itself. The client shares our process group, so
// that job control works as without us, and a signal to the group, such as Ctrl-C, reaches it directly.
// Go cannot tell such a signal from one sent to us alone. An idle process in the group can: it dies of it.
type relay struct {
	client  *os.Process
	witness *exec.Cmd
	idle    io.Closer
}

func newRelay(client *os.Process) *relay {
	r := &relay{client: client}
	r.startWitness()
	return r
}

func (r *relay) startWitness() {
	witness := exec.Command("/bin/cat")
	// SIGQUIT must not leave a core file in the user's project.
	witness.Dir = "/"
	idle, err := witness.StdinPipe()
	if r.witness = nil; err == nil && witness.Start() == nil {
		r.witness, r.idle = witness, idle
	}
}

func (r *relay) pass(sig os.Signal) {
	// With no witness, the signals that a keyboard sends are taken to have come from it.
	reached := sig == syscall.SIGINT || sig == syscall.SIGQUIT
	if witness, idle := r.witness, r.idle; witness != nil {
		r.startWitness()
		reached = diedOfSignal(witness, idle)
	}
	if !reached {
		_ = r.client.Signal(sig)
	}
}

func (r *relay) close() {
	if r.witness != nil {
		diedOfSignal(r.witness, r.idle)
	}
}

// diedOfSignal ends a witness by closing its input. A signal that is already on its way ends it first.
func diedOfSignal(witness *exec.Cmd, idle io.Closer) bool {
	_ = idle.Close()
	return witness.Wait() != nil
}
