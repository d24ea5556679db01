package ladder

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"effort/internal/router/level"
)

const maxTrialBytes = 1 << 20

type trial struct {
	task, model   string
	level         level.Level
	passed, total float64
	cost          float64
}

// LeftOut counts the trials that say nothing of a level's success.
type LeftOut struct{ NoLevel, NoTests int }

// ReadTrials reads JSON Lines, and returns each model's tasks in the order of their names. A trial passes when
// all of its fail-to-pass tests do.
func ReadTrials(r io.Reader) (models map[string][]Task, leftOut LeftOut, err error) {
	byModel := map[string]map[string]Task{}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxTrialBytes)
	number := 1
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		t, err := parseTrial(lines.Bytes())
		switch {
		case err != nil:
			return nil, leftOut, fmt.Errorf("line %d: %w", number, err)
		case t.level == level.Unset:
			leftOut.NoLevel++
			continue
		case t.total == 0:
			leftOut.NoTests++
			continue
		}
		if byModel[t.model] == nil {
			byModel[t.model] = map[string]Task{}
		}
		task, seen := byModel[t.model][t.task]
		if !seen {
			task = Task{t.task, map[level.Level]Cell{}}
			byModel[t.model][t.task] = task
		}
		task.Cells[t.level] = task.Cells[t.level].with(t)
	}
	if err := lines.Err(); err != nil {
		return nil, leftOut, fmt.Errorf("line %d: %w", number, err)
	}
	models = map[string][]Task{}
	for model, tasks := range byModel {
		models[model] = slices.SortedFunc(maps.Values(tasks), func(a, b Task) int { return strings.Compare(a.Name, b.Name) })
	}
	return models, leftOut, nil
}

// parseTrial takes values as tables export them: a count as 2.0 or "2", and a task's name as a number.
func parseTrial(line []byte) (trial, error) {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	if !json.Valid(line) || decoder.Decode(&fields) != nil {
		return trial{}, errors.New("it is not a JSON object")
	}
	values := map[string]string{}
	for name, value := range fields {
		if value != nil {
			values[strings.ToLower(name)] = strings.TrimSpace(fmt.Sprint(value))
		}
	}
	for _, name := range []string{"task", "model", "f2p_passed", "f2p_total", "cost_usd"} {
		if values[name] == "" {
			return trial{}, fmt.Errorf("%s is missing", name)
		}
	}
	t := trial{task: values["task"], model: values["model"], level: level.FromWire(values["effort"])}
	for _, field := range []struct {
		name  string
		into  *float64
		whole bool
	}{{"f2p_passed", &t.passed, true}, {"f2p_total", &t.total, true}, {"cost_usd", &t.cost, false}} {
		value, err := strconv.ParseFloat(values[field.name], 64)
		if valid := err == nil && value >= 0 && !math.IsInf(value, 0); !valid {
			return t, fmt.Errorf("%s is not a number from 0 up", field.name)
		}
		if field.whole && value != math.Trunc(value) {
			return t, fmt.Errorf("%s is not a whole number", field.name)
		}
		*field.into = value
	}
	if t.passed > t.total {
		return t, errors.New("f2p_passed is above f2p_total")
	}
	return t, nil
}

func (c Cell) with(t trial) Cell {
	if t.passed == t.total {
		c.Passes++
		c.PassCost += t.cost
	} else {
		c.Failures++
		c.FailureCost += t.cost
	}
	return c
}
