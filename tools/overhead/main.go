// Overhead measures the latency that `effort serve` adds, beside a Go reverse proxy that only buffers the
// body. The upstream and both proxies are processes of their own on loopback.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"text/tabwriter"
)

var role = flag.String("role", "", "for its own use: upstream, or the `URL` to be the bare proxy for")

func main() {
	flag.Parse()
	run := compare
	if *role != "" {
		run = func() error { return serve(*role) }
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "overhead:", err)
		os.Exit(1)
	}
}

func compare() error {
	dir, err := os.MkdirTemp("", "overhead")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "effort.exe")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "effort/cmd/effort").CombinedOutput(); err != nil {
		return fmt.Errorf("build effort: %w\n%s", err, output)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	upstream, err := start(exec.Command(self, "-role", upstreamRole))
	if err != nil {
		return err
	}
	defer upstream.stop()
	bare, err := start(exec.Command(self, "-role", upstream.url))
	if err != nil {
		return err
	}
	defer bare.stop()

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "body\tthe bare proxy adds\teffort adds\tratio\tpeak resident")
	for _, c := range []struct{ size, rounds int }{{100_000, 300}, {1_000_000, 300}, {10_000_000, 30}} {
		// Each size gets a new process and an empty store.
		command := exec.Command(binary, "serve", "--listen", "127.0.0.1:0", "--mode", "enforce", "--upstream", "anthropic="+upstream.url)
		command.Env = []string{"EFFORT_HOME=" + filepath.Join(dir, strconv.Itoa(c.size))}
		effort, err := start(command)
		if err != nil {
			return err
		}
		medians, err := measure(c.size, c.rounds, upstream.url, bare.url, effort.url)
		resident := effort.peakResident()
		if effort.stop(); err != nil {
			return err
		}
		bareAdds, effortAdds := medians[1]-medians[0], medians[2]-medians[0]
		fmt.Fprintf(table, "%d KB\t%.2f ms\t%.2f ms\t%.2f\t%d MiB\n", c.size/1000, bareAdds, effortAdds, effortAdds/bareAdds, resident>>20)
	}
	return table.Flush()
}

type server struct {
	*exec.Cmd
	url string
}

// start waits for a server to print its address.
func start(command *exec.Cmd) (server, error) {
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return server{}, err
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	s := server{command, regexp.MustCompile(`http://\S+`).FindString(line)}
	if s.url == "" {
		s.stop()
		return s, fmt.Errorf("%s printed no address", command)
	}
	return s, nil
}

func (s server) stop() {
	_ = s.Process.Kill()
	_ = s.Wait()
}

// peakResident is zero on systems other than Linux.
func (s server) peakResident() int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Process.Pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	kilobytes, _ := strconv.Atoi(string(match[1]))
	return kilobytes << 10
}
