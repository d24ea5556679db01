// Package transcript finds the logs that coding agents keep, and streams the model requests in them.
package transcript

import (
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"effort/internal/router/step"
)

// The clients whose transcripts can be read, as they appear in step.Step.Client.
const (
	Claude   = "claude"
	Codex    = "codex"
	Pi       = "pi"
	Gemini   = "gemini"
	Opencode = "opencode"
)

// Clients lists them all.
var Clients = []string{Claude, Codex, Pi, Gemini, Opencode}

// Request is one model request that reported usage. Its text is untrusted, and is not redacted.
type Request struct {
	// Step has an unset ClientLevel where the log does not record one. Its ID is the same in every copy.
	Step    step.Step
	Outcome step.Outcome
	// Time is when the request left, and Duration how long its reply took. Either is zero if the log lacks it.
	Time     time.Time
	Duration time.Duration
	// VisibleBytes sizes the reply's text and the JSON of its tool inputs, and Thought says that it had a thinking
	// block. Only Claude Code's requests have them, since its older logs do not count reasoning.
	VisibleBytes int
	Thought      bool

	key key
	// echo marks a subagent's request as its parent's log repeats it, with only a key.
	echo bool
}

// key identifies a request across files.
type key uint64

func keyOf(parts ...string) key {
	var hash uint64
	for _, part := range parts {
		hash = xxh3.HashStringSeed(part, hash)
	}
	return key(hash)
}

// keyOfReply is for clients whose forks give copied replies new ids.
func keyOfReply(client string, at time.Time, u step.Usage) key {
	return keyOf(client, strconv.FormatInt(at.UnixMilli(), 10), strconv.Itoa(u.Prompt()), strconv.Itoa(u.Output))
}

// Summary says what was read and what was not.
type Summary struct {
	// Files counts the transcripts that were recognised.
	Files int `json:"files"`
	// Repeats counts the requests that were met again in another file, and counted once.
	Repeats int `json:"repeats"`
	// Echoes counts the subagent requests that a parent's log mentions and whose own transcript was not read.
	Echoes       int `json:"subagent_requests_without_transcript"`
	SkippedLines int `json:"skipped_lines"`
	// Problems has one entry for each file and cause.
	Problems []Problem `json:"problems"`
}

// Problem is a file, or some lines of one, that could not be used.
type Problem struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
	// Lines counts the skipped lines, of which FirstLine is the first. Both are zero for a fault of the whole file.
	Lines     int `json:"lines,omitempty"`
	FirstLine int `json:"first_line,omitempty"`
}

// The causes of skipped lines and files, besides errors from the system.
const (
	CauseMalformed = "not valid JSON"
	CauseCutOff    = "cut off, or still being written"
	CauseTooLong   = "longer than 64 MiB"
	CauseUnknown   = "not a transcript of a known client"
)
