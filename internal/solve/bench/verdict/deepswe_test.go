package verdict

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/ladder"
	"effort/internal/testkit/publicdata"
)

type attempt struct {
	Task, Model, Effort string
	Passed              int     `json:"f2p_passed"`
	Total               int     `json:"f2p_total"`
	Cost                float64 `json:"cost_usd"`
}

// missChance is the chance that a check with a random share of the tests passes a failed attempt.
func (a attempt) missChance(tests float64) float64 {
	chance := 1.0
	for i := range max(1, int(tests*float64(a.Total)+0.5)) {
		chance *= float64(max(0, a.Passed-i)) / float64(a.Total-i)
	}
	return chance
}

// recorded holds one task's attempts by level.
type recorded map[level.Level][]attempt

// deepSWE returns, for each model with a curve on another benchmark, the tasks that it tried from low to xhigh.
func deepSWE(t *testing.T) map[string][]recorded {
	info, _ := debug.ReadBuildInfo()
	if info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("too slow under the race detector")
	}
	byModel := map[string]map[string]recorded{}
	for _, a := range publicdata.Rows[attempt](t, "deepswe/trials.jsonl.xz") {
		at := level.FromWire(a.Effort)
		if a.Total == 0 || a.Cost == 0 || at < level.Low || at > level.XHigh {
			continue
		}
		if byModel[a.Model] == nil {
			byModel[a.Model] = map[string]recorded{}
		}
		if byModel[a.Model][a.Task] == nil {
			byModel[a.Model][a.Task] = recorded{}
		}
		byModel[a.Model][a.Task][at] = append(byModel[a.Model][a.Task][at], a)
	}
	models := map[string][]recorded{}
	for _, p := range catalog.AllCurves() {
		tasks := byModel[strings.ReplaceAll(p.Model, ".", "-")]
		for _, name := range slices.Sorted(maps.Keys(tasks)) {
			if !isDeepSWE(p) && len(tasks[name]) == 4 {
				models[p.Model] = append(models[p.Model], tasks[name])
			}
		}
	}
	if len(models) < 6 {
		t.Fatalf("only %d models have trials and a second curve", len(models))
	}
	return models
}

func isDeepSWE(p catalog.Published) bool { return strings.HasPrefix(p.Benchmark, "DeepSWE") }

// repository plays a user's: one model's tasks, behind a check that has a share of the tests.
type repository struct {
	tasks []recorded
	tests float64
}

func (r repository) run(random *rand.Rand, task recorded, rungs ladder.Rungs) (row result.Row) {
	for _, rung := range rungs {
		a := task[rung][random.IntN(len(task[rung]))]
		row.Tried, row.Cost, row.PassedAll = row.Tried+1, row.Cost+a.Cost, a.Passed == a.Total
		if row.PassedCheck = row.PassedAll || random.Float64() < a.missChance(r.tests); row.PassedCheck {
			break
		}
	}
	return row
}

// truth is the exact expectation of run.
func (r repository) truth(rungs ladder.Rungs) (mean ladder.Score) {
	for _, task := range r.tasks {
		reached := 1 / float64(len(r.tasks))
		for _, rung := range rungs {
			each := reached / float64(len(task[rung]))
			reached = 0
			for _, a := range task[rung] {
				mean.Cost += each * a.Cost
				if a.Passed == a.Total {
					mean.Success += each
				} else {
					reached += each * (1 - a.missChance(r.tests))
				}
			}
		}
	}
	return mean
}

type mean struct{ sum, count float64 }

func (m *mean) add(value float64) { m.sum, m.count = m.sum+value, m.count+1 }
func (m *mean) percent() float64  { return 100 * m.sum / max(1, m.count) }

func (m *mean) note(happened bool) {
	if m.add(0); happened {
		m.sum++
	}
}

type findings struct{ harmful, saving, firm, firmAndHarmful, success, difference, cost mean }

// resample benchmarks the settings, of which the first is the usual level, on tasks drawn with replacement.
func (f *findings) resample(r repository, public prior, settings []ladder.Rungs, tasks, runs int, random *rand.Rand) {
	truths := map[string]ladder.Score{}
	for _, rungs := range settings {
		truths[rungs.String()] = r.truth(rungs)
	}
	usual := truths[settings[0].String()]
	for range runs {
		rows := make([]result.Row, 0, tasks*len(settings))
		for i := range tasks {
			task := r.tasks[random.IntN(len(r.tasks))]
			for _, rungs := range settings {
				row := r.run(random, task, rungs)
				row.Task, row.Setting, row.Usual = string(rune('0'+i)), rungs, settings[0][0]
				rows = append(rows, row)
			}
		}
		c := compare(rows, public)
		advised := truths[c.Recommendation.Rungs.String()]
		harmful := usual.Success-advised.Success > Margin
		f.harmful.note(harmful)
		f.firm.note(c.Recommendation.Firm)
		f.firmAndHarmful.note(c.Recommendation.Firm && harmful)
		f.saving.add(1 - advised.Cost/usual.Cost)
		for _, s := range c.Settings {
			truth := truths[s.Rungs.String()]
			f.success.note(s.Success.Low <= truth.Success && truth.Success <= s.Success.High)
			if v := s.Versus; v != nil {
				difference, cost := truth.Success-usual.Success, truth.Cost/usual.Cost
				f.difference.note(v.Success.Low <= difference && difference <= v.Success.High)
				f.cost.note(*v.Cost.Low <= cost && cost <= *v.Cost.High)
			}
		}
	}
}

func lowerLevels(usual level.Level) (settings []ladder.Rungs) {
	for l := usual; l >= level.Low; l-- {
		settings = append(settings, ladder.Rungs{l})
	}
	return settings
}

func defaultLadder(usual level.Level) []ladder.Rungs {
	return []ladder.Rungs{{usual}, {level.Low, level.Medium, level.High}}
}

func TestAdviceOnResampledDeepSWE(t *testing.T) {
	const runs = 200
	models := deepSWE(t)
	for _, c := range []struct {
		name     string
		settings func(level.Level) []ladder.Rungs
		tests    float64
		unlisted bool
		// The limits are percentages. One point of coverage is two standard errors of the resampling.
		mostHarm, leastSaving, leastCover float64
	}{
		{"lower levels", lowerLevels, 0.5, false, 2, 10, 94},
		{"the ladder", defaultLadder, 0.5, false, 2, 10, 94},
		// The rest are harder than what the method was made for, and show how it gives way.
		{"lower levels, a model with no curve", lowerLevels, 0.5, true, 3, 5, 94},
		{"the ladder, a model with no curve", defaultLadder, 0.5, true, 2, 10, 94},
		{"the ladder, a check with a tenth of the tests", defaultLadder, 0.1, false, 9, 5, 90},
	} {
		for _, tasks := range []int{20, 60, 130} {
			t.Run(fmt.Sprint(c.name, ", ", tasks, " tasks"), func(t *testing.T) {
				t.Parallel()
				var f findings
				random := rand.New(rand.NewPCG(1, uint64(tasks)))
				for _, model := range slices.Sorted(maps.Keys(models)) {
					public := newPrior(model, slices.DeleteFunc(catalog.AllCurves(), func(p catalog.Published) bool {
						return p.Model == model && (isDeepSWE(p) || c.unlisted)
					}))
					for _, usual := range []level.Level{level.High, level.XHigh} {
						f.resample(repository{models[model], c.tests}, public, c.settings(usual), tasks, runs, random)
					}
				}
				t.Logf("harmful %.1f%%, saving %.1f%%, firm %.1f%%, firm and harmful %.1f%%; intervals cover success %.1f%%, difference %.1f%%, cost %.1f%%",
					f.harmful.percent(), f.saving.percent(), f.firm.percent(), f.firmAndHarmful.percent(), f.success.percent(), f.difference.percent(), f.cost.percent())
				if f.harmful.percent() > c.mostHarm || f.saving.percent() < c.leastSaving {
					t.Errorf("want at most %v%% harmful, and a saving of at least %v%%", c.mostHarm, c.leastSaving)
				}
				if min(f.success.percent(), f.difference.percent(), f.cost.percent()) < c.leastCover {
					t.Error("an interval covers less often than it claims")
				}
			})
		}
	}
}
