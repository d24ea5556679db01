package catalog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"effort/internal/support/spelling"
)

// Aliases lists the short names that Resolve takes.
func Aliases() []string { return slices.Sorted(maps.Keys(builtin().Aliases)) }

// Unalias returns the id that a short name stands for, and any other name in lower case and without "[1m]".
func Unalias(name string) string { return cmp.Or(builtin().Aliases[fold(name)], fold(name)) }

// Resolve returns the id that an alias or a known model's name stands for, in any letter case. A provider,
// if given, rules out the models of the others. The error lists the valid names.
func (c *Catalog) Resolve(name, provider string) (string, error) {
	fits := func(id string) bool {
		model := c.Lookup(id, time.Time{})
		return model.Known && (provider == "" || model.Provider == "" || model.Provider == provider)
	}
	if id := Unalias(name); fits(id) {
		return id, nil
	}
	valid := slices.Concat(Aliases(), c.IDs())
	valid = slices.DeleteFunc(valid, func(name string) bool { return !fits(Unalias(name)) })
	return "", spelling.Unknown("model", name, valid)
}
