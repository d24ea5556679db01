package verdict

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"effort/internal/router/level"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/ladder"
)

var (
	low   = ladder.Rungs{level.Low}
	high  = ladder.Rungs{level.High}
	xhigh = ladder.Rungs{level.XHigh}
	climb = ladder.Rungs{level.Low, level.Medium, level.High}
)

// ran returns a setting's rows for a user at high. The first tasks are the solved ones, and the check misses nothing.
func ran(setting ladder.Rungs, solved, tasks int, cost float64, edits ...func(*result.Row)) (rows []result.Row) {
	for i := range tasks {
		row := result.Row{
			Task: fmt.Sprint(i), Setting: setting, Tried: 1, PassedCheck: i < solved, PassedAll: i < solved,
			Cost: cost, Seconds: 10 * cost, Client: "claude", Model: "claude-opus-5", Usual: level.High,
		}
		for _, edit := range edits {
			edit(&row)
		}
		rows = append(rows, row)
	}
	return rows
}

func blind(row *result.Row)      { row.PassedCheck = true }
func climbed(row *result.Row)    { row.Tried = len(row.Setting) }
func upperBound(row *result.Row) { row.UpperBound = true }

func only(rows ...[]result.Row) Comparison { return Of(slices.Concat(rows...)).Comparisons[0] }

func TestRecommendations(t *testing.T) {
	for name, c := range map[string]struct {
		got  Comparison
		want string
	}{
		"a ladder that keeps up":           {only(ran(high, 16, 20, 2), ran(climb, 17, 20, 1)), "low,medium,high cheaper true"},
		"on too few tasks":                 {only(ran(high, 3, 3, 2), ran(climb, 3, 3, 1)), "low,medium,high cheaper false"},
		"a ladder behind a blind check":    {only(ran(high, 18, 20, 2), ran(climb, 8, 20, 1, blind)), "high cheaper_is_risky true"},
		"low, where the curves doubt it":   {only(ran(high, 3, 5, 2), ran(low, 3, 5, 1)), "high cheaper_is_risky false"},
		"low, once the runs outweigh them": {only(ran(high, 80, 100, 2), ran(low, 80, 100, 1)), "low cheaper true"},
		"the cheaper of two":               {only(ran(high, 80, 100, 3), ran(climb, 80, 100, 2), ran(low, 80, 100, 1)), "low cheaper true"},
		"dearer and no better":             {only(ran(high, 15, 20, 2), ran(xhigh, 16, 20, 3)), "high nothing_cheaper true"},
		"dearer and much better":           {only(ran(high, 5, 20, 2), ran(xhigh, 19, 20, 3)), "xhigh solves_more true"},
		"the usual level did not run":      {only(ran(low, 0, 20, 1), ran(xhigh, 20, 20, 3)), "xhigh cheaper_is_risky true"},
		"no price":                         {only(ran(high, 9, 9, 0), ran(low, 9, 9, 0)), "high no_costs false"},
		"one setting":                      {only(ran(climb, 1, 1, 1)), "low,medium,high nothing_to_compare false"},
		"no task in common":                {only(ran(high, 1, 1, 2), ran(low, 2, 2, 1)[1:]), "high nothing_to_compare false"},
	} {
		r := c.got.Recommendation
		if _, err := json.Marshal(c.got); err != nil || fmt.Sprint(r.Rungs, " ", r.Reason, " ", r.Firm) != c.want {
			t.Errorf("%s: got %+v, %v", name, r, err)
		}
	}
}

func TestFiguresArePairedByTask(t *testing.T) {
	// An interruption left the ladder's last four tasks out, and its first ran twice.
	c := only(ran(climb, 0, 1, 9), ran(high, 6, 14, 4), ran(climb, 8, 10, 1))
	v := c.Settings[1].Versus
	got := []float64{float64(c.Tasks), c.Settings[0].Success.Value, c.Settings[1].Cost, float64(v.Tasks), v.Success.Value, v.Cost.Value, v.Time.Value}
	if diff := cmp.Diff([]float64{14, 6.0 / 14, 1, 10, 0.2, 0.25, 0.25}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRunsWithAnOlderPromptAreNotPaired(t *testing.T) {
	c := only(ran(high, 0, 3, 2), ran(low, 0, 3, 1), ran(low, 1, 1, 1, func(row *result.Row) { row.Inputs = "reworded" }))
	if v := c.Settings[1].Versus; v.Tasks != 2 || v.Success.Value != 0 {
		t.Errorf("got %+v", v)
	}
}

func TestTheOrderOfRowsChangesNothingAndModelsStayApart(t *testing.T) {
	rows := slices.Concat(ran(high, 7, 9, 0.3), ran(low, 4, 9, 0.1), ran(low, 1, 2, 1, func(row *result.Row) { row.Model = "unheard-of" }))
	want := Of(rows)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	if diff := cmp.Diff(want, Of(rows), cmpopts.IgnoreUnexported(Setting{}, Versus{})); diff != "" || len(want.Comparisons) != 2 {
		t.Error(len(want.Comparisons), diff)
	}
}

func TestAnAnswerIsFirmAfterAboutTheTasksThatItAskedFor(t *testing.T) {
	after := func(tasks int) Recommendation {
		// Each setting solves one task in ten that the other fails.
		fails := func(digit byte) func(*result.Row) {
			return func(row *result.Row) { row.PassedAll = row.Task[len(row.Task)-1] != digit }
		}
		return only(ran(xhigh, 0, tasks, 3, fails('0')), ran(high, 0, tasks, 2, fails('1'), func(row *result.Row) { row.Usual = level.XHigh })).Recommendation
	}
	early := after(20)
	if early.Firm || early.MoreCost != 5*float64(early.MoreTasks) || !after(20+early.MoreTasks).Firm || after(20+early.MoreTasks/10).Firm {
		t.Errorf("got %+v", early)
	}
}

func TestTheChecksMisses(t *testing.T) {
	for name, c := range map[string]struct {
		rows []result.Row
		want Check
	}{
		"each climb is a failure caught": {ran(climb, 3, 4, 1, climbed, blind), Check{9, 1, false}},
		"too few to tell":                {ran(high, 0, 2, 1, blind), Check{2, 2, false}},
		"blind":                          {ran(high, 10, 20, 1, blind), Check{10, 10, true}},
		"it had all the tests":           {ran(climb, 0, 20, 1, climbed, upperBound), Check{}},
		"the ladder keeps up regardless": {slices.Concat(ran(high, 50, 60, 2, blind), ran(climb, 52, 60, 1, blind)), Check{18, 18, false}},
	} {
		if got := only(c.rows).Check; got != c.want || CheckMissesTooMuch(c.rows) != c.want.MissesTooMuch {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if CheckMissesTooMuch(nil) {
		t.Error("no rows show no misses")
	}
}

func TestAClimbByAllTheTestsCountsForLess(t *testing.T) {
	plain, best := only(ran(high, 15, 20, 2), ran(climb, 15, 20, 1, climbed)), only(ran(high, 15, 20, 2), ran(climb, 15, 20, 1, climbed, upperBound))
	if got := best.Settings[1]; got.UpperBound != 20 || got.Solved != 15 || got.Versus.Expected > plain.Settings[1].Versus.Expected-0.1 {
		t.Errorf("got %+v", got.Versus)
	}
}

func TestIntervalsCover(t *testing.T) {
	const runs, tasks = 2000, 20
	random := rand.New(rand.NewPCG(2, 2))
	var success, difference, cost mean
	for range runs {
		var solved, won, lost int
		costs := make([]pair, tasks)
		for i := range costs {
			size, ours, theirs := random.NormFloat64(), random.Float64() < 0.6, random.Float64() < 0.7
			costs[i] = pair{0.5 * math.Exp(0.6*size+0.4*random.NormFloat64()), math.Exp(0.6*size + 0.4*random.NormFloat64())}
			switch {
			case ours && theirs:
				solved++
			case ours:
				solved, won = solved+1, won+1
			case theirs:
				lost++
			}
		}
		s, d, r := share(solved, tasks), pairedDifference(won, lost, tasks), ratio(costs)
		success.note(s.Low <= 0.6 && 0.6 <= s.High)
		difference.note(d.Low <= -0.1 && -0.1 <= d.High)
		cost.note(*r.Low <= 0.5 && 0.5 <= *r.High)
	}
	for _, covered := range []mean{success, difference, cost} {
		if covered.percent() < 94 || covered.percent() > 99 {
			t.Errorf("covered %.1f%%, %.1f%% and %.1f%%", success.percent(), difference.percent(), cost.percent())
		}
	}
}
