// Package check runs the user's command that tells whether a piece of work is done.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"effort/internal/support/proctree"
	"effort/internal/support/redact"
)

const (
	// maxOutput is the most characters of a check's output that a model is shown.
	maxOutput = 8000
	// shellName starts the shell's own complaints, which tells them from the check's output.
	shellName = "effort-check"

	exitNotExecutable = 126
	exitNotFound      = 127
)

var (
	errTimedOut  = errors.New("the check timed out")
	errNoProgram = errors.New("the check cannot start")
	// A progress line that is written over ends there, so that a secret behind it still starts a word.
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

	missingProgram = regexp.MustCompile(`(?m)^` + shellName + `: .*not found$`)
	terminalCodes  = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f]`)
)

// Check is a command for sh, which passes by exiting with 0.
type Check struct {
	Command string
	Timeout time.Duration
	// Env is added to its environment.
	Env []string
	// Stage, if set, puts in place the files that are there only while the check runs.
	Stage func(ctx context.Context) (undo func() error, err error)
}

// Result is one run of a check.
type Result struct {
	Passed   bool `json:"passed"`
	Code     int  `json:"exit_code"`
	TimedOut bool `json:"timed_out,omitempty"`
	// Output holds both streams, redacted, without terminal codes, and cut in the middle.
	Output string `json:"output,omitempty"`
}

// Run runs the check in dir with no input. One that outlasts its timeout is stopped with its children, and fails.
// The error is ctx's cause, or why the shell could not start.
func (c Check) Run(ctx context.Context, dir string) (Result, error) {
	if c.Stage == nil {
		return c.run(ctx, dir, "-c")
	}
	undo, err := c.Stage(ctx)
	if err != nil {
		return Result{}, err
	}
	result, err := c.run(ctx, dir, "-c")
	return result, cmp.Or(err, undo())
}

// ErrNoScript marks a check that cannot start for want of a file in the project, which an agent could write.
var ErrNoScript = errors.New("the check cannot start")

// Probe is Run, but a command that cannot start is an error and not a failure.
func (c Check) Probe(ctx context.Context, dir string) (Result, error) {
	result, err := c.run(ctx, dir, "-nc")
	if err == nil && !result.Passed && !result.TimedOut {
		return result, fmt.Errorf("the check cannot start: %s: write it for sh", result.complaint())
	}
	if result, err = c.Run(ctx, dir); err != nil {
		return result, err
	}
	// A pipeline or a list hides its missing program's exit code. With || that is on purpose.
	missing := missingProgram.FindString(result.Output)
	if hidden := missing != "" && !strings.Contains(c.Command, "||"); !hidden && result.Code != exitNotFound && result.Code != exitNotExecutable {
		return result, nil
	}
	kind := ErrNoScript
	if missing != "" && !strings.Contains(missing, "/") {
		kind = errNoProgram
	}
	return result, fmt.Errorf("%w: %s: correct it, or end it with `|| exit 1` if the agent is to create that program", kind, result.complaint())
}

func (c Check) run(ctx context.Context, dir, shellFlags string) (Result, error) {
	limited, cancel := context.WithTimeoutCause(ctx, c.Timeout, errTimedOut)
	defer cancel()
	var output proctree.Output
	cmd := exec.Command("sh", shellFlags, c.Command, shellName)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	cmd.Env = append(cmd.Environ(), c.Env...)

	code, err := proctree.Run(limited, cmd)
	result := Result{
		Passed:   err == nil && code == 0,
		Code:     code,
		TimedOut: errors.Is(err, errTimedOut),
		Output:   redact.Ends(strings.TrimSpace(terminalCodes.ReplaceAllString(lineEnds.Replace(output.String()), "")), maxOutput),
	}
	switch {
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case err != nil && !result.TimedOut:
		return result, fmt.Errorf("the check cannot start: %w: see that sh is in PATH and that %s exists", err, dir)
	}
	return result, nil
}

// Ending says how the check ended, as in "exited with 1".
func (r Result) Ending() string {
	switch {
	case r.TimedOut:
		return "ran past its time limit and was stopped"
	case r.Code < 0:
		return "was killed by a signal"
	}
	return fmt.Sprintf("exited with %d", r.Code)
}

func (r Result) complaint() string {
	line := cmp.Or(missingProgram.FindString(r.Output), r.Output)
	if line == "" {
		return "it " + r.Ending()
	}
	return redact.Excerpt(strings.ReplaceAll(line, shellName, "sh"), 300)
}
