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
	// witness is nil if it could not be started.
	witness *witness
	// reached holds what witnesses died of, since two signals can come to us in either order.
	reached map[os.Signal]bool
}

func newRelay() *relay { return &relay{witness: startWitness(), reached: map[os.Signal]bool{}} }

func (r *relay) pass(sig os.Signal, client *os.Process) {
	if last := r.witness; last != nil {
		r.witness = startWitness()
		r.reached[last.end()] = true
	} else if sig == syscall.SIGINT || sig == syscall.SIGQUIT {
		// These most likely came from the keyboard.
		return
	}
	if !r.reached[sig] {
		_ = client.Signal(sig)
	}
	delete(r.reached, sig)
}

func (r *relay) close() {
	if r.witness != nil {
		r.witness.end()
	}
}

type witness struct {
	cmd   *exec.Cmd
	input io.Closer
}

func startWitness() *witness {
	cmd := exec.Command("/bin/cat")
	// SIGQUIT must not leave a core file in the user's project.
	cmd.Dir = "/"
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	return &witness{cmd, input}
}

// end closes the witness's input, and returns the signal that ended it first, if one did.
func (w *witness) end() os.Signal {
	_ = w.input.Close()
	return killedBy(w.cmd.Wait())
}
