package launch

import (
	"slices"
	"strings"
)

// Args are what the user typed after a client's name.
type Args []string

// Options returns the arguments before "--".
func (a Args) Options() []string {
	if end := slices.Index(a, "--"); end >= 0 {
		return a[:end]
	}
	return a
}

// Has reports whether any of the flags is given.
func (a Args) Has(flags ...string) bool {
	return slices.ContainsFunc(a.Options(), func(arg string) bool { return slices.Contains(flags, arg) })
}

// Value returns the last value given for a flag, in either spelling.
func (a Args) Value(flag string) (value string) {
	options := a.Options()
	for i, arg := range options {
		if joined, found := strings.CutPrefix(arg, flag+"="); found {
			value = joined
		} else if arg == flag && i+1 < len(options) {
			value = options[i+1]
		}
	}
	return value
}

// IsCommand reports whether the first argument is one of the names.
func (a Args) IsCommand(names ...string) bool {
	return len(a) > 0 && slices.Contains(names, a[0])
}

// Without drops a flag and its value, in either spelling.
func (a Args) Without(flag string) []string {
	options := a.Options()
	var kept []string
	for i := 0; i < len(options); i++ {
		if options[i] == flag {
			i++
		} else if !strings.HasPrefix(options[i], flag+"=") {
			kept = append(kept, options[i])
		}
	}
	return append(kept, a[len(options):]...)
}
