package cli

import (
	"fmt"
	"testing"
	"time"
)

func TestLogShowsTheLatestAndItsJSONShowsAll(t *testing.T) {
	d := newMachine(t)
	d.age = 3 * time.Hour
	d.say(threadB, "high and old")
	d.age = 0
	for n := range logTableRows {
		d.say(threadA, fmt.Sprint("low number ", n))
	}
	d.effort("log").has("SENT", `"low number 0"`, shortA+" · codex · ").lacks("high and old", shortB)
	d.effort("log", "--limit", "0").has("high and old", "3 hours ago")
	d.effort("log", "--since", "2999-01-01").has("No requests match")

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
		records := d.effort(append([]string{"log", "--json"}, test.flags...)...).records()
		if len(records) != test.count || records[0].Prompt != test.first {
			t.Errorf("%q gave %d records, want %d starting with %q", test.flags, len(records), test.count, test.first)
		}
	}
	d.exits(exitUsage, "log", "--since", "lately").has("--since", "7d")
	d.exits(exitUsage, "log", "--limit", "-1").has("0 for all")
}
