package launch

import (
	"os"
	"syscall"
)

var relayed = []os.Signal{os.Interrupt, syscall.SIGTERM}

// relay has nothing to do on Windows, where a console event reaches every process of the console.
type relay struct{}

func newRelay(*os.Process) relay { return relay{} }

func (relay) pass(os.Signal) {}

func (relay) close() {}
