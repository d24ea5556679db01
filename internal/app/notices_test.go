package app

import (
	"strings"
	"testing"

	"effort/internal/support/logs"
)

func TestTheLogNamesANoticesConversation(t *testing.T) {
	const id = "019b7a3c-52f1-7d40-9a6e-c81f0b3de274"
	var log strings.Builder
	a := &App{Log: logs.Text(&log)}
	a.notify(id, "first")
	a.notify("", "second")
	if got := log.String(); !strings.Contains(got, "msg=first conversation="+id+"\n") || !strings.Contains(got, "msg=second\n") {
		t.Errorf("the log has %q", got)
	}
}
