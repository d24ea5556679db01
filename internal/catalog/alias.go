package catalog

import (
	"maps"
	"slices"
	"time"

	"effort/internal/suggest"
)

// aliases are the short names that Claude Code gives the current models.
var aliases = map[string]string{
	"fable":  "claude-fable-5-2",
	"haiku":  "claude-haiku-5-5",
	"opus":   "claude-opus-5-5",
	"sonnet": "claude-sonnet-5-5",
}

// Aliases lists the short names that Resolve takes.
func Aliases() []string { return slices.Sorted(maps.Keys(aliases)) }

// Resolve returns the id that an alias or a known model's name stands for, in any letter case. A provider,
// if given, rules out the models of the others. The error lists the valid names.
func (c *Catalog) Resolve(name, provider string) (string, error) {
	fits := func(id string) bool {
		model := c.Lookup(id, time.Time{})
		return model.Known && (provider == "" || model.Provider == "" || model.Provider == provider)
	}
	idOf := func(name string) string {
		if id, isAlias := aliases[name]; isAlias {
			return id
		}
		return name
	}
	if id := idOf(fold(name)); fits(id) {
		return id, nil
	}
	valid := slices.Concat(Aliases(), slices.Sorted(maps.Keys(c.entries)))
	valid = slices.DeleteFunc(valid, func(name string) bool { return !fits(idOf(name)) })
	return "", suggest.Unknown("model", name, valid)
}
