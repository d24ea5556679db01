package client

import (
	"errors"
	"fmt"
	"os/exec"

	"github.com/spf13/cobra"

	"effort/internal/config"
)

// ErrNotInstalled is in the error for a client whose program cannot be found.
var ErrNotInstalled = errors.New("not installed")

// LookPath finds one of the client's commands in PATH.
func (c Client) LookPath(command string) (string, error) {
	path, err := exec.LookPath(command)
	if err != nil {
		return "", fmt.Errorf("%s is %w, or not in PATH: install it with `%s`", command, ErrNotInstalled, c.InstallCommand)
	}
	return path, nil
}

// Settings returns where a command's settings come from: effort's files, the environment and the command's flags.
type Settings func(*cobra.Command) (config.Input, error)

// Finding is the result of one of a client's checks in `effort doctor`.
type Finding struct {
	Topic, Detail string
	// Fix is empty when all is well. With one the finding is a warning, or a problem if Broken.
	Fix    string
	Broken bool
}
