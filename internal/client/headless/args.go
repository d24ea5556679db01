package headless

import (
	"slices"
	"strings"
)

// TakeFlag returns the last value of a flag under any of its names, and the arguments without it.
func TakeFlag(args []string, names ...string) (value string, rest []string) {
	for i := 0; i < len(args); i++ {
		name, joined, isJoined := strings.Cut(args[i], "=")
		switch {
		case !slices.Contains(names, name):
			rest = append(rest, args[i])
		case isJoined:
			value = joined
		case i+1 < len(args):
			i++
			value = args[i]
		}
	}
	return value, rest
}

// WithFlag gives a flag our value in place of the user's, under its first name. An empty value changes nothing.
func WithFlag(args []string, value string, names ...string) []string {
	if value == "" {
		return args
	}
	_, rest := TakeFlag(args, names...)
	return append(rest, names[0], value)
}
