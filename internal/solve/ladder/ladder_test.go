package ladder

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"effort/internal/router/level"
)

func TestNext(t *testing.T) {
	l := Ladder{Rungs: Rungs{level.Low, level.High}, MaxCost: 5, MaxTime: time.Minute}
	for progress, want := range map[Progress]string{
		{}:                                    "low",
		{Attempts: 1, Last: Failed}:           "high",
		{Attempts: 1, Last: Rejected}:         "high",
		{Attempts: 1, Last: Passed, Cost: 9}:  "solved",
		{Attempts: 2, Last: Failed, Cost: 9}:  "out_of_rungs",
		{Attempts: 1, Last: Failed, Cost: 5}:  "spending_limit",
		{Attempts: 2, Last: Stopped, Cost: 5}: "spending_limit",
		{Attempts: 1, Last: Stopped}:          "halted",
		{Attempts: 1, Elapsed: time.Minute}:   "time_limit",
	} {
		if rung, stop := l.Next(progress); rung.String()+string(stop) != want {
			t.Errorf("%+v: got %q and %q, want %s", progress, rung, stop, want)
		}
	}
}

func TestReplayIsTheExactExpectation(t *testing.T) {
	task := Task{Cells: map[level.Level]Cell{
		level.Low:  {Passes: 1, PassCost: 1, Failures: 3, FailureCost: 6},
		level.High: {Passes: 1, PassCost: 10, Failures: 1, FailureCost: 10},
		level.Max:  {Failures: 1, FailureCost: 7},
	}}
	for _, c := range []struct {
		rungs  Rungs
		missed float64
		want   Score
	}{
		{Rungs{level.Low}, 0, Score{0.25, 1.75}},
		{Rungs{level.Low, level.High}, 0, Score{0.625, 9.25}},
		{Rungs{level.Low, level.High}, 0.5, Score{0.4375, 5.5}},
		{Rungs{level.Low, level.High}, 1, Score{0.25, 1.75}},
		{Rungs{level.Low, level.Low}, 0, Score{0.5, 3}},
		{Rungs{level.High, level.High, level.High}, 0, Score{1, 15}},
		{Rungs{level.Max, level.Max}, 0, Score{0, 14}},
	} {
		got := task.Replay(Ladder{Rungs: c.rungs}, c.missed)
		if near := math.Abs(got.Success-c.want.Success)+math.Abs(got.Cost-c.want.Cost) < 1e-9; !near {
			t.Errorf("%s, missing %v: got %v, want %v", c.rungs, c.missed, got, c.want)
		}
	}
}

func TestRungsAreChosenWithoutTheScoredTasks(t *testing.T) {
	var tasks []Task
	for i := range 40 {
		tasks = append(tasks, Task{fmt.Sprint(i), map[level.Level]Cell{
			level.Low: {Failures: 1, FailureCost: 1}, level.Medium: {Passes: 1, PassCost: 2}, level.High: {Passes: 1, PassCost: 8},
		}})
	}
	_, scoring := split(tasks)
	for _, task := range scoring {
		task.Cells[level.Low], task.Cells[level.Medium] = Cell{Failures: 1}, Cell{Failures: 1}
	}
	got, err := Study{}.Evaluate("m", tasks)
	if err != nil || got.Rungs.String() != "medium,high" || got.ScoredOn != len(scoring) || math.Abs(got.Rows[0].Cost.Value-8) > 1e-9 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnIntervalIsAsWideAsTheBinomialSays(t *testing.T) {
	scores := make([]Score, 100)
	for i := range 50 {
		scores[i].Success = 1
	}
	if got := newRow(nil, 0, scores).Success; math.Abs(got.Low-0.4) > 0.015 || math.Abs(got.High-0.6) > 0.015 {
		t.Errorf("got %+v, want 0.4 to 0.6", got)
	}
}

func TestReadTrials(t *testing.T) {
	const line = `{"task":"t","model":"m","effort":"Low","f2p_passed":%d,"f2p_total":2,"cost_usd":1.5}` + "\r\n\r\n"
	got, _, err := ReadTrials(strings.NewReader(fmt.Sprintf(line+line, 2, 1)))
	if err != nil || got["m"][0].Cells[level.Low] != (Cell{1, 1, 1.5, 1.5}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, bad := range []string{`{"task":"t","model":"m","effort":"low"}`, "task,model", fmt.Sprintf(line, 3), fmt.Sprintf(line, -1), "[]",
		strings.Replace(line, "%d", "1.5", 1), strings.Replace(line, "%d", `"NaN"`, 1), strings.Replace(line, "%d", "null", 1), strings.Repeat("x", maxTrialBytes+1)} {
		if _, _, err := ReadTrials(strings.NewReader("\n" + bad)); err == nil || !strings.HasPrefix(err.Error(), "line 2:") {
			t.Errorf("%.80s: got %v", bad, err)
		}
	}
}
