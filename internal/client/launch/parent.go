package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// ArgsOf returns a process's arguments, as far as the system shows them.
func ArgsOf(pid int) []string {
	var args []string
	switch runtime.GOOS {
	case "windows":
	case "linux":
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		args = strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
	default:
		line, _ := exec.Command("/bin/ps", "-ww", "-o", "args=", "-p", strconv.Itoa(pid)).Output()
		args = strings.Fields(string(line))
	}
	return args[min(1, len(args)):]
}

// EnvironOf returns the variables that a process was started with, as far as the system shows them.
func EnvironOf(pid int) map[string]string {
	environ := map[string]string{}
	for entry := range strings.SplitSeq(string(rawEnviron(pid)), "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		environ[name] = value
	}
	return environ
}

// AwaitExit returns when the parent process has ended, even if it was killed, or with the context.
func AwaitExit(ctx context.Context, parent int) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if runtime.GOOS == "windows" {
		// There a process keeps its parent's id, and may wait for any other.
		go func() {
			defer cancel()
			if process, err := os.FindProcess(parent); err == nil {
				_, _ = process.Wait()
			}
		}()
	}
	for tick := time.Tick(500 * time.Millisecond); os.Getppid() == parent; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
