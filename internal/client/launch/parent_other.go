//go:build !darwin

package launch

import (
	"fmt"
	"os"
)

// rawEnviron returns a process's first variables, each ended by a zero byte. Windows does not show them.
func rawEnviron(pid int) []byte {
	entries, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return entries
}
