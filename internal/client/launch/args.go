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

// IsCommand reports whether the first argument is one of the names.
func (a Args) IsCommand(names ...string) bool {
	return len(a) > 0 && slices.Contains(names, a[0])
}

// Value returns the last value given for a flag under any of its names.
func (a Args) Value(names ...string) string {
	value, _ := a.Take(names...)
	return value
}

// Take returns a flag's Value, and the arguments without the flag. It reads "--flag value" and "--flag=value".
func (a Args) Take(names ...string) (value string, rest Args) {
	options := a.Options()
	for i := 0; i < len(options); i++ {
		name, joined, isJoined := strings.Cut(options[i], "=")
		switch {
		case !slices.Contains(names, name):
			rest = append(rest, options[i])
		case isJoined:
			value = joined
		case i+1 < len(options):
			i++
			value = options[i]
		}
	}
	return value, append(rest, a[len(options):]...)
}

// With gives a flag our value in place of the user's, under its first name. An empty value changes nothing.
func (a Args) With(value string, names ...string) Args {
	if value == "" {
		return a
	}
	_, rest := a.Take(names...)
	return slices.Insert(rest, len(rest.Options()), names[0], value)
}
