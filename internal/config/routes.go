package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/support/spelling"
)

// readTable keeps each source's table. A variable holds one in TOML's inline form.
func readTable(v Value, soFar []Value) ([]Value, error) {
	if text, isText := v.raw.(string); isText && v.Origin.Source == FromVariable {
		var inline struct{ Table map[string]any }
		if toml.Unmarshal([]byte("table = "+text), &inline) != nil {
			return nil, errors.New(`this is not an inline TOML table: write one such as { skills = { review = "plan" } }`)
		}
		v.raw = inline.Table
	}
	return append(soFar, v), nil
}

// RouteWords are the words of /route that a phase cannot be named after.
var RouteWords = []string{"clear", "enforce", "help", "off", "on", "reload", "shadow", "show", "status", "why", "wrong"}

// Tables returns the phases, and what is mapped to them.
func (c *Config) Tables() policy.Tables { return c.tables }

func readTables(c *Config) error {
	t := policy.Tables{Phases: policy.DefaultPhases(), Skills: map[string]string{}, Agents: map[string]string{}, Cues: map[string]string{}}
	for _, phases := range phasesTable.Get(c) {
		models := c.Catalog()
		if err := phases.each(func(entry Value) error { return readPhase(entry, t.Phases, models) }); err != nil {
			return err
		}
	}
	for _, routes := range routesTable.Get(c) {
		added := policy.Tables{Phases: t.Phases, Skills: map[string]string{}, Agents: map[string]string{}, Cues: map[string]string{}}
		if err := readRoutes(routes, &added); err != nil {
			return err
		}
		// The first pattern that matches wins, so the stronger source's go first.
		t.Prompts = append(added.Prompts, t.Prompts...)
		maps.Copy(t.Skills, added.Skills)
		maps.Copy(t.Agents, added.Agents)
		maps.Copy(t.Cues, added.Cues)
	}
	c.tables = t
	return nil
}

// each reads a table's entries in the order of the file.
func (v Value) each(read func(entry Value) error) error {
	entries, err := v.Entries()
	for _, entry := range entries {
		if err := read(entry); err != nil {
			return entry.locate(err)
		}
	}
	return err
}

var phaseName = regexp.MustCompile(`^[\pL\d][\pL\d_-]*$`)

// readPhase adds a phase or changes one. A level alone stands for a table with that effort.
func readPhase(entry Value, phases map[string]policy.Route, models *catalog.Catalog) (err error) {
	name := folded(entry.Name)
	if !phaseName.MatchString(name) {
		return errors.New("a phase is typed after /route: name it with one word")
	}
	if slices.Contains(RouteWords, name) || slices.Contains(catalog.Aliases(), name) || level.FromWire(name) != level.Unset {
		return fmt.Errorf("/route %s already means something else: give the phase another name", name)
	}
	route, effort := phases[name], Level(level.Low, level.Max)
	if entry.IsTable() {
		err = entry.ReadFields(Fields{
			"effort": Field(&route.Level, effort),
			"model":  Field(&route.Model, Scalar(func(text string) (string, error) { return models.Resolve(text, "") })),
		})
	} else {
		route.Level, err = effort(entry, route.Level)
	}
	if err == nil && route.Level == level.Unset {
		err = errors.New(`a new phase needs a level: add a line such as effort = "high"`)
	}
	phases[name] = route
	return err
}

func readRoutes(routes Value, t *policy.Tables) error {
	names := slices.Sorted(maps.Keys(t.Phases))
	table := func(add func(key, phase string) error) func(Value) error {
		return func(v Value) error {
			return v.each(func(entry Value) error {
				phase, err := entry.Text()
				if err != nil {
					return err
				}
				if !slices.Contains(names, folded(phase)) {
					return spelling.Unknown("phase", phase, names)
				}
				return add(entry.Name, folded(phase))
			})
		}
	}
	return routes.ReadFields(Fields{
		"skills": table(func(skill, phase string) error {
			return addOnce(t.Skills, strings.TrimPrefix(folded(skill), "/"), phase)
		}),
		"agents": table(func(agent, phase string) error { return addOnce(t.Agents, folded(agent), phase) }),
		"cues": table(func(cue, phase string) error {
			words := strings.Join(strings.Fields(strings.ReplaceAll(normalKey(cue), "_", " ")), " ")
			if !slices.Contains(policy.CueNames, words) {
				return spelling.Unknown("cue", cue, policy.CueNames)
			}
			return addOnce(t.Cues, words, phase)
		}),
		"prompts": table(func(pattern, phase string) error {
			compiled, err := compilePattern(pattern)
			t.Prompts = append(t.Prompts, policy.PromptRule{Pattern: compiled, Phase: phase})
			return err
		}),
	})
}

func addOnce(table map[string]string, key, phase string) error {
	if _, twice := table[key]; twice {
		return fmt.Errorf("%q is listed twice: remove one of the two", key)
	}
	table[key] = phase
	return nil
}

func compilePattern(pattern string) (*regexp.Regexp, error) {
	if strings.Contains(pattern, "\b") {
		return nil, errors.New(`in double quotes \b is a backspace: put the pattern in single quotes`)
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, fmt.Errorf("%w: write an RE2 pattern, with a backslash before a sign that is meant literally", err)
	}
	return regexp.Compile("(?i)" + pattern)
}

func folded(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
