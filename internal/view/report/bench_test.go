package report

import (
	"fmt"
	"strings"
	"testing"

	"effort/internal/router/level"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/bench/verdict"
	"effort/internal/solve/ladder"
)

func TestABenchReportOpensWithItsAnswer(t *testing.T) {
	var rows []result.Row
	for i := range 10 {
		usual := result.Row{
			Task: fmt.Sprint(i), Setting: ladder.Rungs{level.High}, Tried: 1, PassedCheck: i < 9, PassedAll: i < 8, UpperBound: i == 0,
			Cost: 4, Seconds: 200, Client: "claude", Model: "claude-opus-5\x1b[2J", Usual: level.High,
		}
		climb := usual
		climb.Setting, climb.Cost, climb.Seconds = ladder.Rungs{level.Low, level.Medium, level.High}, float64(1+i%3), 90
		rows = append(rows, usual, climb)
	}
	var text strings.Builder
	if err := WriteBench(&text, verdict.Of(rows)); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(text.String(), "Use the ladder low,medium,high. It cost 53% less than high, and solved 8 of 10 tasks against 8 of 10.") || strings.Contains(text.String(), "\x1b") {
		t.Errorf("the answer is not first, or the model's name is raw:\n%s", &text)
	}
	for _, want := range []string{"more tasks and $", "effort solve --ladder low,medium,high", "8 of 10", "$1.90", "3m20s", "+0 (-24 to +24)", "missed 2 of 4 failed attempts", "on 1 of its 10 tasks", "not all of quality"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in:\n%s", want, &text)
		}
	}
}
