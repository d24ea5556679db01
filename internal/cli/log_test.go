package cli

import (
	"fmt"
	"testing"
	"time"
)

func TestLogShowsTheLatestAndItsJSONShowsAll(t *testing.T) {
	m := newMachine(t)
	m.age = 3 * time.Hour
	m.say(threadB, "high and old")
	m.age = 0
	for n := range logTableRows {
		m.say(threadA, fmt.Sprint("low number ", n))
	}
	m.effort("log").has("SENT", `"low number 0"`, shortA+" · codex · ").lacks("high and old", shortB)
	m.effort("log", "--limit", "0").has("high and old", "3 hours ago")
	m.effort("log", "--since", "2999-01-01").has("No requests match")

	for _, test := range []struct {
		flags []string
		count int
		first string
	}{
		{nil, logTableRows + 1, "high and old"},
		{[]string{"--limit", "2"}, 2, "low number 18"},
		{[]string{"--since", "2H"}, logTableRows, "low number 0"},
		{[]string{"-c", shortB}, 1, "high and old"},
	} {
		records := m.effort(append([]string{"log", "--json"}, test.flags...)...).records()
		if len(records) != test.count || records[0].Prompt != test.first {
			t.Errorf("%q gave %d records, want %d starting with %q", test.flags, len(records), test.count, test.first)
		}
	}
	m.exits(exitUsage, "log", "--since", "lately").has("--since", "7d")
	m.exits(exitUsage, "log", "--limit", "-1").has("0 for all")
}
