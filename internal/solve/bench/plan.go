package bench

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"effort/internal/catalog"
	"effort/internal/client/headless"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/ladder"
)

// rowsToForecast is how many of its own runs a setting needs before they replace the public figures.
const rowsToForecast = 3

// Shard is one of several equal parts of the tasks. The zero value is all of them.
type Shard struct{ part, of int }

// ParseShard reads a shard as it is typed.
func ParseShard(text string) (s Shard, err error) {
	part, of, _ := strings.Cut(text, "/")
	s.part, _ = strconv.Atoi(strings.TrimSpace(part))
	s.of, _ = strconv.Atoi(strings.TrimSpace(of))
	if s.part < 1 || s.part > s.of {
		return s, fmt.Errorf("%.80q is not a part of a whole: write 2/8 for the second of eight", text)
	}
	return s, nil
}

func (s Shard) has(index int) bool { return s.of == 0 || index%s.of == s.part-1 }

// resultsName differs between shards and clients, so that their folders can be poured into one.
func (s Shard) resultsName(client string) string {
	if s.of == 0 {
		return fmt.Sprintf("results-%s.jsonl", client)
	}
	return fmt.Sprintf("results-%s-%d-of-%d.jsonl", client, s.part, s.of)
}

// Plan is the runs that are still to be done, in order.
type Plan struct {
	client   *headless.Client
	settings []ladder.Rungs
	shard    Shard
	todo     []work
	// earlier are the rows of the runs that are done already.
	earlier []result.Row
}

// work is a task with the settings that it has yet to be run at.
type work struct {
	Task
	inputs   string
	settings []ladder.Rungs
}

// Plan puts the tasks, and each one's settings, in a random order, so that neither a provider's bad hour nor an early
// stop favours a setting. A task's runs stay together, so a stop leaves at most one task with nothing to compare.
func (p *Project) Plan(client *headless.Client, tasks []Task, settings []ladder.Rungs, shard Shard, rows []result.Row) Plan {
	plan := Plan{client: client, settings: settings, shard: shard}
	done := map[[2]string]result.Row{}
	for _, row := range rows {
		done[[2]string{row.Inputs, row.Setting.String()}] = row
	}
	for i, task := range slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return t.Skip }) {
		if !shard.has(i) {
			continue
		}
		inputs := fmt.Appendf(nil, "%q", []any{task.ID(), task.Prompt, task.Tests, task.CheckTests, p.Check.Command, client.Name, client.Model(), client.Args})
		w := work{Task: task, inputs: fmt.Sprintf("%.8x", sha256.Sum256(inputs))}
		for _, setting := range shuffled(settings) {
			if row, found := done[[2]string{w.inputs, setting.String()}]; found {
				plan.earlier = append(plan.earlier, row)
			} else {
				w.settings = append(w.settings, setting)
			}
		}
		if len(w.settings) > 0 {
			plan.todo = append(plan.todo, w)
		}
	}
	plan.todo = shuffled(plan.todo)
	// A task that was begun is finished first.
	slices.SortStableFunc(plan.todo, func(a, b work) int { return cmp.Compare(len(a.settings), len(b.settings)) })
	return plan
}

func shuffled[T any](list []T) []T {
	list = slices.Clone(list)
	rand.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] }) //nolint:gosec // The order is no secret.
	return list
}

// Runs counts what is left to do.
func (p Plan) Runs() (n int) {
	for _, w := range p.todo {
		n += len(w.settings)
	}
	return n
}

// Describe says what the plan does and what it is likely to cost, for a user who is about to agree to it.
func (p Plan) Describe(maxCost float64) string {
	var low, high float64
	source := "from your runs so far"
	for _, w := range p.todo {
		for _, setting := range w.settings {
			least, most, own := p.forecast(setting)
			if low, high = low+least, high+most; !own {
				source = "from public benchmarks, whose tasks may be larger than yours"
			}
		}
	}
	likely := dollars(low)
	if dollars(high) != likely {
		likely += " to " + dollars(high)
	}
	var names []string
	for _, setting := range p.settings {
		names = append(names, setting.InWords())
	}
	text := fmt.Sprintf("%s will make %s of %s, at %s.", p.client.Name, count(p.Runs(), "run"), count(len(p.todo), "task"), strings.Join(names, " and at "))
	if len(p.earlier) > 0 {
		text += fmt.Sprintf(" That leaves out %s done before.", count(len(p.earlier), "run"))
	}
	return text + fmt.Sprintf("\nThe likely cost is %s at list prices, an estimate %s.\nIt stops once it has spent $%g.", likely, source, maxCost)
}

// forecast returns the range of one run's likely cost, and whether the user's own runs gave it.
func (p Plan) forecast(setting ladder.Rungs) (low, high float64, own bool) {
	var sum, n float64
	for _, row := range p.earlier {
		if slices.Equal(row.Setting, setting) {
			sum, n = sum+row.Cost, n+1
		}
	}
	if n >= rowsToForecast {
		return sum / n, sum / n, true
	}
	low = math.Inf(1)
	for _, curve := range catalog.CurvesFor(p.client.Model()) {
		cost, reached := 0.0, 1.0
		for _, rung := range setting {
			point := curve.At(rung)
			cost, reached = cost+reached*point.Cost, reached*(1-point.Score/100)
		}
		low, high = min(low, cost), max(high, cost)
	}
	return low, high, false
}

func dollars(amount float64) string {
	if amount >= 10 {
		return fmt.Sprintf("$%.0f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}
