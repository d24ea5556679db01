package launch

import (
	"context"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

var versionNumber = regexp.MustCompile(`(\d+)\.(\d+)\.\d+`)

// clientVersion asks a client for its major and minor version.
func clientVersion(ctx context.Context, path string) ([]int, error) {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	output, _ := cmd.Output() // Whatever went wrong, there is no version.
	match := versionNumber.FindStringSubmatch(string(output))
	if match == nil {
		return nil, Decline("it does not tell its version: check that `%s --version` works", path)
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return []int{major, minor}, nil
}
