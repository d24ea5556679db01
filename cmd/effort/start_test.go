package main

import (
	"os/exec"
	"regexp"
	"strconv"
	"testing"
)

// Every hook and command pays for what packages allocate as they start, and a server keeps four times as much.
func TestNoPackageAllocatesAMegabyteAsItStarts(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(must(build()), "version")
	cmd.Env = []string{"GODEBUG=inittrace=1", "HOME=" + t.TempDir()}
	packages := regexp.MustCompile(`(?m)^init (\S+) .* (\d+) bytes`).FindAllStringSubmatch(string(must(cmd.CombinedOutput())), -1)
	if len(packages) == 0 {
		t.Fatal("no package was traced")
	}
	for _, p := range packages {
		if must(strconv.Atoi(p[2])) > 1<<20 {
			t.Errorf("%s allocates %s bytes", p[1], p[2])
		}
	}
}
