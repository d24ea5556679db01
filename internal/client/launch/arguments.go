package launch

import (
	"slices"
	"strings"
)

// arguments are what the user typed after a client's name.
type arguments []string

// options returns the arguments before "--".
func (a arguments) options() []string {
	if end := slices.Index(a, "--"); end >= 0 {
		return a[:end]
	}
	return a
}

func (a arguments) has(flags ...string) bool {
	return slices.ContainsFunc(a.options(), func(arg string) bool { return slices.Contains(flags, arg) })
}

// value returns the last value given for a flag, in either spelling.
func (a arguments) value(flag string) (value string) {
	options := a.options()
	for i, arg := range options {
		if joined, found := strings.CutPrefix(arg, flag+"="); found {
			value = joined
		} else if arg == flag && i+1 < len(options) {
			value = options[i+1]
		}
	}
	return value
}

func (a arguments) isCommand(names ...string) bool {
	return len(a) > 0 && slices.Contains(names, a[0])
}
