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
	Scope   Scope
	// Harmless, if set, picks out the values of a UserOnly setting that count from any source.
	Harmless func(text string) bool
	// ShownBy names the commands whose help lists the flag, such as "eval score". Every command accepts it.
	ShownBy []string
}

// Scope says which sources may give a setting its value. The zero value takes the file, a variable or a flag.
type Scope int

const (
	// UserOnly counts only from a flag or the user's own file, as a command to run must.
	// A repository can set variables through a client's project settings, EFFORT_HOME among them.
	UserOnly Scope = iota + 1
	// Personal also counts from a client's settings that are no project's. It names no host, command, key or file.
	Personal
	// Project counts from a project's file and its client settings too. It is for policy, which says what level suits the project's work,
	// and never for whether to route or what a change may cost.
	Project
)

// Flag returns the flag's name, without its dashes.
func (i Info) Flag() string { return strings.ReplaceAll(i.Key, "_", "-") }

// Variable returns the environment variable's name.
func (i Info) Variable() string { return variablePrefix + strings.ToUpper(i.Key) }

// FileOnly reports whether the setting is a table, which has no flag.
func (i Info) FileOnly() bool { return i.Arg == "" }

// hasVariable includes the tables of policy, so that a client's settings can add to them.
func (i Info) hasVariable() bool { return !i.FileOnly() || i.Scope == Project }

const variablePrefix = "EFFORT_"

// Reader turns what one source gave into a setting's value. It is called for the default, each file, the
// variable and each flag, in that order. So far is the result of the call before, for a table to add to.
type Reader[T any] func(v Value, soFar T) (T, error)

// Setting is the handle on one setting or table.
type Setting[T any] struct{ Info }

type definition struct {
	Info
	read Reader[any]
}

var (
	definitions = map[string]definition{}
	// policyKeys are those of the scope Project, in the order of their declarations.
	policyKeys []string
)

func define[T any](info Info, read Reader[T]) Setting[T] {
	if _, taken := definitions[info.Key]; taken {
		panic("config: " + info.Key + " is defined twice")
	}
	if info.Scope == Project {
		policyKeys = append(policyKeys, info.Key)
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

// normalKey forgives letter case, and dashes for underscores.
func normalKey(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_")
}
