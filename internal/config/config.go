// Package config reads the settings from the user's file, the project's, the environment and flags.
// Each is declared once, in settings.go.
package config

import (
	"fmt"
	"slices"
	"strings"

	"effort/internal/catalog"
	"effort/internal/router/policy"
	"effort/internal/support/spelling"
)

// Config is the settings in force. It never changes; a reload makes a new one.
type Config struct {
	Paths Paths
	// Warnings are for the user: what was ignored, and why.
	Warnings []string

	input   Input
	file    document
	project project
	catalog *catalog.Catalog
	tables  policy.Tables
	given   map[string][]Value
	values  map[string]any
	origins map[string]Origin
}

// Input is where the settings are read from.
type Input struct {
	Paths Paths
	// Dir is the folder whose project sets policy. It is empty for none.
	Dir string
	// Environ is in the form of os.Environ.
	Environ []string
	// Client holds the variables in a client's settings, weakest first. Of a project's, only policy counts.
	Client []ClientVariable
	// Flags holds the values of the flags that were given, by the setting's key.
	Flags map[string][]string
	// Trusted names UserOnly settings that count from any source, for a command that no client starts.
	Trusted []string
}

// Load reads and checks every setting. A missing file is no mistake. A mistake is an *Error.
func Load(in Input) (*Config, error) {
	file, err := readFile(in.Paths.Config)
	if err != nil {
		return nil, err
	}
	return loadSkippingOthersMistakes(in, file, readProject(in.Dir))
}

// Reload reads the files again, under the same flags and variables.
func (c *Config) Reload() (*Config, error) { return Load(c.input) }

// Origin returns the strongest source that gave the setting a value.
func (c *Config) Origin(key string) Origin { return c.origins[key] }

// Variable returns the trimmed value of a variable that is no setting of ours, such as another program's key.
func (c *Config) Variable(name string) string { return lookup(c.input.Environ, name) }

// IsUsers reports whether an origin is out of a repository's reach: a default, a flag or the user's own file.
func (c *Config) IsUsers(origin Origin) bool {
	return origin.Source != FromVariable && (origin.Source != FromFile || !c.Paths.InProject) && !c.project.gave(origin)
}

func load(in Input, file document, p project) (*Config, error) {
	c := &Config{Paths: in.Paths, input: in, file: file, project: p, given: map[string][]Value{}, values: map[string]any{}, origins: map[string]Origin{}}
	if err := c.gather(file); err != nil {
		return nil, err
	}
	for _, key := range keys() {
		c.origins[key] = Origin{Source: FromDefault}
		for _, value := range c.given[key] {
			if err := c.apply(definitions[key], value); err != nil {
				return nil, err
			}
		}
	}
	// These span several settings, and each may need the one before.
	for _, check := range []func(*Config) error{readCatalog, readTables, floorBelowCeiling} {
		if err := check(c); err != nil {
			return nil, err
		}
	}
	c.warnOfIdleSkillsListing()
	c.warnOfIgnoredServiceURL()
	c.warnOfMistypedVariables()
	c.warnOfProjectVariables()
	c.Warnings = append(c.Warnings, p.warnings...)
	return c, nil
}

// gather notes what each source gives each setting, weakest first.
func (c *Config) gather(file document) error {
	given, fields := c.given, Fields{}
	for key, def := range definitions {
		if def.Default != "" {
			given[key] = []Value{{Origin: Origin{Source: FromDefault}, Name: key, raw: def.Default}}
		}
		fields[key] = func(v Value) error { //nolint:unparam // Fields fixes the signature.
			given[key] = append(given[key], v)
			return nil
		}
	}
	if err := file.root.ReadFields(fields); err != nil {
		return err
	}
	for _, entry := range c.project.entries {
		given[normalKey(entry.Name)] = append(given[normalKey(entry.Name)], entry)
	}
	for key, def := range definitions {
		if text, origin := c.variableFor(def.Info); text != "" && def.hasVariable() {
			given[key] = append(given[key], Value{Origin: origin, Name: key, raw: text})
		}
		for _, text := range c.input.Flags[key] {
			given[key] = append(given[key], Value{Origin: Origin{Source: FromFlag, Name: "--" + def.Flag()}, Name: key, raw: text})
		}
	}
	return nil
}

func (c *Config) apply(def definition, v Value) error {
	if !c.counts(def.Info, v) {
		c.warn("%s: %s is ignored, because a repository could have set it: use a flag, or a config file outside the project", v.Origin, def.Key)
		return nil
	}
	value, err := def.read(v, c.values[def.Key])
	if err != nil {
		return v.locate(err)
	}
	c.values[def.Key], c.origins[def.Key] = value, v.Origin
	return nil
}

func (c *Config) counts(info Info, v Value) bool {
	if info.Scope != UserOnly || c.IsUsers(v.Origin) || slices.Contains(c.input.Trusted, info.Key) {
		return true
	}
	text, err := v.Text()
	return err == nil && info.Harmless != nil && info.Harmless(text)
}

// warnOfMistypedVariables only warns, and only of near misses: other programs may share the prefix.
func (c *Config) warnOfMistypedVariables() {
	known := []string{strings.TrimPrefix(HomeVariable, variablePrefix)}
	for _, info := range All() {
		if info.hasVariable() {
			known = append(known, strings.ToUpper(info.Key))
		}
	}
	for _, entry := range c.input.Environ {
		variable, _, _ := strings.Cut(entry, "=")
		name, ours := strings.CutPrefix(variable, variablePrefix)
		if !ours || slices.Contains(known, name) {
			continue
		}
		if nearest, found := spelling.Nearest(name, known); found {
			c.warn("the variable %q is ignored: did you mean %s?", variable, variablePrefix+nearest)
		}
	}
}

func (c *Config) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// lookup returns a variable's trimmed value. As in a process, the last entry wins.
func lookup(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
