package config

import (
	"maps"
	"slices"
	"strings"
)

// Info describes a setting, for help and for the reference.
type Info struct {
	// Key is the name in the file. The flag and the variable follow from it.
	Key string
	// Arg stands for the value in help, such as "LEVEL". A setting without one is a table.
	Arg  string
	Help string
	// Default is read like a flag's value. Empty leaves the type's zero value.
	Default string
	// UserOnly marks a setting that counts only from a flag or the user's own file, such as a command to run.
	// A repository can set variables through a client's project settings, EFFORT_HOME among them.
	UserOnly bool
	// Harmless, if set, picks out the values of a UserOnly setting that count from any source.
	Harmless func(text string) bool
}

// Flag returns the flag's name, without its dashes.
func (i Info) Flag() string { return strings.ReplaceAll(i.Key, "_", "-") }

// Variable returns the environment variable's name.
func (i Info) Variable() string { return variablePrefix + strings.ToUpper(i.Key) }

// FileOnly reports whether the setting is a table, which has no flag.
func (i Info) FileOnly() bool { return i.Arg == "" }

// hasVariable includes the tables of policy, since a variable is a project's only way to add to them.
func (i Info) hasVariable() bool { return !i.FileOnly() || i.IsPolicy() }

const variablePrefix = "EFFORT_"

// Reader turns what one source gave into a setting's value. It is called for the default, the file, the
// variable and each flag, in that order. So far is the result of the call before, for a table to add to.
type Reader[T any] func(v Value, soFar T) (T, error)

// Setting is the handle on one setting or table.
type Setting[T any] struct{ Info }

type definition struct {
	Info
	read Reader[any]
}

var definitions = map[string]definition{}

// Define adds a setting to the program. Call it in the declaration of a package-level variable.
func Define[T any](info Info, read Reader[T]) Setting[T] {
	if _, taken := definitions[info.Key]; taken {
		panic("config: " + info.Key + " is defined twice")
	}
	definitions[info.Key] = definition{info, func(v Value, soFar any) (any, error) {
		typed, _ := soFar.(T)
		return read(v, typed)
	}}
	return Setting[T]{info}
}

// Get returns the value in force. The caller must not change it.
func (s Setting[T]) Get(c *Config) T {
	value, _ := c.values[s.Key].(T)
	return value
}

// All describes every setting, in the order of their keys.
func All() []Info {
	var all []Info
	for _, key := range keys() {
		all = append(all, definitions[key].Info)
	}
	return all
}

func keys() []string { return slices.Sorted(maps.Keys(definitions)) }

var checks []func(*Config) error

// Check adds a rule that spans several settings. Call it from an init function.
func Check(rule func(*Config) error) { checks = append(checks, rule) }

// normalKey forgives letter case, and dashes for underscores.
func normalKey(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_")
}
