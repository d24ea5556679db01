package wire

import (
	"bytes"
	"slices"
)

const (
	// verbosityHeading opens every text. It needs no escaping in JSON, so it can be found in raw bytes.
	verbosityHeading = "Answer length, as set by the user: "

	noPadding   = "Start with the substance. Write no lead-in, and no closing recap of what you did."
	noRepeats   = " Refer to code, files and tool output by name or line instead of repeating them."
	conclusions = "give conclusions without the reasoning behind them, and make the smallest edit that does the job."
)

// verbosityTexts are constant, because a text that changed between requests would restart the cache.
var verbosityTexts = [...]string{
	1: verbosityHeading + noPadding,
	2: verbosityHeading + noPadding + noRepeats + " After tool calls that succeeded, " + conclusions,
	3: verbosityHeading + noPadding + noRepeats + " Always " + conclusions,
	4: verbosityHeading + noPadding + noRepeats + " Always " + conclusions + " Write fragments rather than full sentences.",
}

// VerbosityText returns the instruction for a verbosity from 1 to 4, and nothing for 0.
func VerbosityText(verbosity int) string { return verbosityTexts[verbosity] }

// HasVerbosityText reports whether a system prompt already holds one of the texts, as it does behind
// another copy of the proxy. A dialect then adds none.
func HasVerbosityText(prompt Value) bool { return bytes.Contains(prompt.Raw, []byte(verbosityHeading)) }

// SystemTextOf returns the text that edits add to the system prompt, on any model, or "".
func SystemTextOf(edits []Edit) string {
	if i := slices.IndexFunc(edits, func(e Edit) bool { return e.Kind == SystemText }); i >= 0 {
		return edits[i].Text
	}
	return ""
}
