package launch

import "golang.org/x/sys/unix"

// rawEnviron returns a process's arguments and then its first variables, each ended by a zero byte.
func rawEnviron(pid int) []byte {
	entries, _ := unix.SysctlRaw("kern.procargs2", pid)
	return entries
}
