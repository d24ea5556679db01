// Overhead measures the latency that `effort serve` adds, beside a Go reverse proxy that only buffers the
// body. The upstream and both proxies are processes of their own on loopback. It exits with 1 if a target is missed.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"text/tabwriter"
	"time"
)

const (
	mostRatio    = 2
	mostResident = 60 << 20
	largeSize    = 10_000_000
)

var (
	rounds = flag.Int("n", 300, "measured requests for each case; a tenth of that at 10 MB")
	only   = flag.String("only", "", "run only the cases whose name matches this `regexp`")
	pause  = flag.Duration("pause", 2*time.Millisecond, "rest after each request")
	built  = flag.String("effort", "", "measure the binary at this `path`, such as one under a profiler, in place of a new build")
	role   = flag.String("role", "", "for its own use: upstream, or the `URL` to be the floor for")
)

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
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "overhead")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary := *built
	if binary == "" {
		binary = filepath.Join(dir, "effort.exe")
		if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "effort/cmd/effort").CombinedOutput(); err != nil {
			return fmt.Errorf("build effort: %w\n%s", err, output)
		}
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer func() { _ = table.Flush() }()
	fmt.Fprintln(table, "case\tfloor adds\teffort adds\tratio\tpeak resident\t")
	var missed error
	for _, c := range cases() {
		if !wanted.MatchString(c.String()) {
			continue
		}
		got, err := measureAlone(c, binary, dir)
		if err != nil {
			return fmt.Errorf("%s: %w", c, err)
		}
		ratio := got.effort / got.floor
		fmt.Fprintf(table, "%s\t%.2f ms\t%.2f ms\t%.2f\t%d MiB\t\n", c, got.floor, got.effort, ratio, got.resident>>20)
		if c.size < largeSize && (ratio > mostRatio || got.resident > mostResident) {
			missed = errors.Join(missed, fmt.Errorf("%s misses the target", c))
		}
	}
	return missed
}

// measureAlone gives a case new processes and an empty store.
func measureAlone(c workload, binary, dir string) (result, error) {
	self, err := os.Executable()
	if err != nil {
		return result{}, err
	}
	upstream, err := start(exec.Command(self, "-role", upstreamRole))
	if err != nil {
		return result{}, err
	}
	defer upstream.stop()
	floor, err := start(exec.Command(self, "-role", upstream.url))
	if err != nil {
		return result{}, err
	}
	defer floor.stop()
	command := exec.Command(binary, "serve", "--listen", "127.0.0.1:0", "--mode", "enforce", "--upstream", c.dialect.provider+"="+upstream.url)
	command.Env = []string{"EFFORT_HOME=" + filepath.Join(dir, c.String())}
	effort, err := start(command)
	if err != nil {
		return result{}, err
	}
	defer effort.stop()

	medians, err := c.measure(upstream.url, floor.url, effort.url)
	if err != nil {
		return result{}, err
	}
	return result{medians[1] - medians[0], medians[2] - medians[0], effort.peakResident()}, nil
}

type result struct {
	// floor and effort are in milliseconds.
	floor, effort float64
	resident      int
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
