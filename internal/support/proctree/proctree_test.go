//go:build unix

package proctree

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestChildrenEndWithTheProgram(t *testing.T) {
	for script, want := range map[string]error{
		"sleep 300 & echo":                     nil,
		"trap '' TERM; sleep 300 & echo; wait": context.Canceled,
	} {
		// The pipe stays open for as long as any child lives.
		output, held, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			if _, _ = output.Read(make([]byte, 1)); want != nil {
				cancel()
			}
		}()
		cmd := exec.Command("sh", "-c", script)
		cmd.Stdout = held
		if _, err := Run(ctx, cmd); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", script, err, want)
		}
		cancel()
		held.Close()
		_ = output.SetReadDeadline(time.Now().Add(time.Minute))
		if _, err := io.ReadAll(output); err != nil {
			t.Errorf("%s: a child lives on: %v", script, err)
		}
		output.Close()
	}
}
