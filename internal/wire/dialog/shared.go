package dialog

import (
	"net/http"
	"strconv"

	"effort/internal/router/step"
	"effort/internal/wire"
)

// pi and opencode speak Gemini's dialect too, which has no list of messages but meets the same habits.

// Identify says whose request this is, as far as its headers tell.
func Identify(header http.Header) step.Step { return identify(header) }

// IsSidePrompt reports whether a client wrote a prompt for its own housekeeping.
func IsSidePrompt(prompt string) bool { return hasPrefix(prompt, sideOpenings...) }

// DescribeTool says how a call ended, given whether its result is marked as an error. Only pi is known to mark
// every failure.
func DescribeTool(name string, arguments, output wire.Value, failed bool, client string) step.Tool {
	flag := wire.Value{Raw: []byte(strconv.FormatBool(failed))}
	return describeTool(part{name: name, body: arguments}, part{body: output, isError: flag}, client, client == Pi)
}
