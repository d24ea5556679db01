package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"effort/internal/classify"
)

func (p picker) batch(ctx context.Context, in io.Reader, out, stderr io.Writer) error {
	return answerLines(in, out, stderr, func(line []byte) (any, error) { return p.pickLine(ctx, line) })
}

// answerLines answers each line that is not blank as soon as it is read, so another program can converse with it.
// A bad line is answered with {"error": ...}, which keeps the output in step with the input.
func answerLines(in io.Reader, out, stderr io.Writer, answerLine func(line []byte) (any, error)) error {
	const mostShown = 10
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxPickBytes)
	answers := json.NewEncoder(out)
	number, failed := 0, 0
	for lines.Scan() {
		number++
		// Files that were joined have a byte-order mark on later lines too.
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		answer, err := answerLine(line)
		if err != nil {
			message := fmt.Sprintf("line %d: %v", number, err)
			answer = map[string]string{"error": message}
			if failed++; failed <= mostShown {
				notify(stderr, message)
			}
		}
		if err := answers.Encode(answer); err != nil {
			return err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is over %d MiB: shorten it", number+1, maxPickBytes>>20)
	case err != nil:
		return fmt.Errorf("read line %d: %w: check the input", number+1, err)
	case failed > mostShown:
		return fmt.Errorf(`%d more lines failed: look for "error" in the output`, failed-mostShown)
	case failed > 0:
		return exitError{code: exitFailure}
	}
	return nil
}

func (p picker) pickLine(ctx context.Context, line []byte) (pickResult, error) {
	const shape = `write one object a line, such as {"prompt": "commit this"}`
	var fields struct {
		classify.Input
		Prompt *string `json:"prompt"`
	}
	err := json.Unmarshal(line, &fields)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isMistyped && mistyped.Field != "":
		return pickResult{}, fmt.Errorf("%q must be a string: %s", strings.TrimPrefix(mistyped.Field, "Input."), shape)
	case isMistyped:
		return pickResult{}, fmt.Errorf("this is not an object: %s", shape)
	case err != nil:
		return pickResult{}, fmt.Errorf("this is not JSON (%w): %s", err, shape)
	case fields.Prompt == nil:
		return pickResult{}, fmt.Errorf(`"prompt" is missing: %s`, shape)
	}
	fields.Input.Prompt = *fields.Prompt
	return p.pick(ctx, fields.Input)
}
