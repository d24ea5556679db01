package launch

import (
	"os"
	"syscall"
)

var relayed = []os.Signal{os.Interrupt, syscall.SIGTERM}

// relay has nothing to do on Windows, where a console event reaches every process of the console.
type relay struct{}

func newRelay() relay { return relay{} }

func (relay) pass(os.Signal, *os.Process) {}

func (relay) close() {}
