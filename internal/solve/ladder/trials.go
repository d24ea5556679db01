package ladder

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"effort/internal/router/level"
)

const maxTrialBytes = 1 << 20

type trial struct {
	Task   string   `json:"task"`
	Model  string   `json:"model"`
	Effort string   `json:"effort"`
	Passed *int     `json:"f2p_passed"`
	Total  *int     `json:"f2p_total"`
	Cost   *float64 `json:"cost_usd"`
}

// ReadTrials reads JSON Lines, and returns each model's tasks in the order of their names. A trial passes when
// all of its fail-to-pass tests do. One at no known level is left out.
func ReadTrials(r io.Reader) (map[string][]Task, error) {
	byModel := map[string]map[string]Task{}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxTrialBytes)
	for number := 1; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		t, err := parseTrial(lines.Bytes())
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		at := level.FromWire(strings.ToLower(strings.TrimSpace(t.Effort)))
		if at == level.Unset {
			continue
		}
		if byModel[t.Model] == nil {
			byModel[t.Model] = map[string]Task{}
		}
		task, seen := byModel[t.Model][t.Task]
		if !seen {
			task = Task{t.Task, map[level.Level]Cell{}}
			byModel[t.Model][t.Task] = task
		}
		task.Cells[at] = task.Cells[at].with(t)
	}
	models := map[string][]Task{}
	for model, tasks := range byModel {
		models[model] = slices.SortedFunc(maps.Values(tasks), func(a, b Task) int { return strings.Compare(a.Name, b.Name) })
	}
	return models, lines.Err()
}

func parseTrial(line []byte) (t trial, err error) {
	switch err = json.Unmarshal(line, &t); {
	case err != nil:
	case t.Task == "" || t.Model == "" || t.Passed == nil || t.Total == nil || t.Cost == nil:
		err = errors.New("a field is missing")
	case *t.Cost < 0 || *t.Passed < 0 || *t.Passed > *t.Total:
		err = errors.New("a count or the cost is out of range")
	}
	return t, err
}

func (c Cell) with(t trial) Cell {
	if *t.Passed == *t.Total {
		c.Passes++
		c.PassCost += *t.Cost
	} else {
		c.Failures++
		c.FailureCost += *t.Cost
	}
	return c
}
