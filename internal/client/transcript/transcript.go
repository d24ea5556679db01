// Package transcript finds the logs that coding agents keep, and streams the model requests in them.
package transcript

import (
	"context"
	"database/sql"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"effort/internal/router/step"
)

// Format says where one client keeps its transcripts, and how they are read.
type Format struct {
	// Client is the name that its steps get.
	Client string
	// Locations returns the files and folders that the client would write. They need not exist.
	Locations func(Env) []string
	// Recognises and NewReader are for JSON Lines. No row may be recognised by two formats.
	Recognises func(*Row) bool
	NewReader  func(Sink) Reader
	// ReadDatabase is for SQLite. The database is open read-only, and may be another program's.
	ReadDatabase func(context.Context, *sql.DB, Sink) (recognised bool, err error)
}

// Reader takes one file's rows. It must keep no part of a row, whose memory is used again.
type Reader interface {
	Read(*Row)
	Close()
}

// Sink is where a reader sends what it finds in one file.
type Sink struct {
	Client, Path string
	// EvidenceOnly is as in Options.
	EvidenceOnly bool
	Yield        func(Request)
	// Skip counts a line that could not be used.
	Skip func(cause string, line int)
}

// Request is one model request that reported usage. Its text is untrusted, and is not redacted.
type Request struct {
	// Step has an unset ClientLevel where the log does not record one. Its ID is the same in every copy.
	Step    step.Step
	Outcome step.Outcome
	// Time is when the request left, and Duration how long its reply took. Either is zero if the log lacks it.
	Time     time.Time
	Duration time.Duration
	// VisibleBytes sizes the reply's text and the JSON of its tool inputs, and Thought says that it had a thinking
	// block. They are set only for a client whose logs may not count reasoning.
	VisibleBytes int
	Thought      bool

	// Retooled says that the log shows a change to the tools or the system prompt since the loop's last request.
	Retooled bool

	// Path is that of the file which it was read from.
	Path string
	Key  Key
	// Reply, unless zero, identifies the request where a subagent's log has copied it under another Key.
	Reply Key
	// Echo marks a subagent's request as its parent's log repeats it, with only a key.
	Echo bool
}

// Key identifies a request across files.
type Key uint64

func (k Key) String() string { return strconv.FormatUint(uint64(k), 16) }

// KeyOf hashes the parts that identify a request.
func KeyOf(parts ...string) Key {
	var hash uint64
	for _, part := range parts {
		hash = xxh3.HashStringSeed(part, hash)
	}
	return Key(hash)
}

// KeyOfReply is for clients whose forks give copied replies new ids.
func KeyOfReply(client string, at time.Time, u step.Usage) Key {
	return KeyOf(client, strconv.FormatInt(at.UnixMilli(), 10), strconv.Itoa(u.Prompt()), strconv.Itoa(u.Output))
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
