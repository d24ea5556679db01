package launch

import (
	"context"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Version is a client's, such as "2.1.3".
type Version string

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// VersionIn returns the first version in a text, or an empty one.
func VersionIn(text string) Version { return Version(versionNumber.FindString(text)) }

// Before reports whether v is older than other.
func (v Version) Before(other Version) bool { return slices.Compare(v.numbers(), other.numbers()) < 0 }

func (v Version) numbers() (numbers []int) {
	for part := range strings.SplitSeq(string(v), ".") {
		number, _ := strconv.Atoi(part)
		numbers = append(numbers, number)
	}
	return numbers
}

// AskVersion runs a client for its version.
func AskVersion(ctx context.Context, path string) (Version, error) {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	output, _ := cmd.Output() // Whatever went wrong, there is no version.
	if version := VersionIn(string(output)); version != "" {
		return version, nil
	}
	return "", Decline("it does not tell its version: check that `%s --version` works", path)
}
