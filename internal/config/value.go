package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"effort/internal/support/spelling"
)

// Source is the kind of place that a value came from.
type Source string

// The sources, weakest first.
const (
	FromDefault  Source = "default"
	FromFile     Source = "file"
	FromVariable Source = "variable"
	FromFlag     Source = "flag"
)

// Origin says where a value came from.
type Origin struct {
	Source Source `json:"source"`
	// Name is the file's path, the variable, or the flag with its dashes.
	Name string `json:"name,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (o Origin) String() string {
	if o.Line > 0 {
		return fmt.Sprintf("%s:%d", o.Name, o.Line)
	}
	return cmp.Or(o.Name, "the default")
}

// Error is a mistake in the settings.
type Error struct {
	Origin Origin
	// Key is the dotted key in the file. It is empty for a flag or a variable, whose name says it.
	Key string
	Err error
}

func (e *Error) Error() string {
	if e.Key == "" {
		return fmt.Sprintf("%s: %v", e.Origin, e.Err)
	}
	return fmt.Sprintf("%s: %s: %v", e.Origin, e.Key, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Value is what the user wrote, and where: text from a flag or a variable, or any TOML value from the file.
type Value struct {
	Origin Origin
	// Name is the last part of the key, as written.
	Name string

	raw   any
	path  []string
	lines map[string]int
}

// Errorf returns a mistake that names the value's place.
func (v Value) Errorf(format string, args ...any) error { return v.locate(fmt.Errorf(format, args...)) }

// locate adds the value's place to an error that has none.
func (v Value) locate(err error) error {
	if _, located := errors.AsType[*Error](err); located || err == nil {
		return err
	}
	return &Error{Origin: v.Origin, Key: dotted(v.path), Err: err}
}

// Text returns a single value as trimmed text, so that 0.5 and "0.5" are the same.
func (v Value) Text() (string, error) {
	switch raw := v.raw.(type) {
	case map[string]any:
		return "", v.Errorf("this is a table: write %s = VALUE instead", dotted([]string{v.Name}))
	case []any:
		return "", v.Errorf("this is a list: give one value, without the brackets")
	case float64:
		return strconv.FormatFloat(raw, 'f', -1, 64), nil
	default:
		return strings.TrimSpace(fmt.Sprint(raw)), nil
	}
}

// IsTable reports whether the value has entries.
func (v Value) IsTable() bool {
	_, is := v.raw.(map[string]any)
	return is
}

// Entries returns a table's values in the order of the file.
func (v Value) Entries() ([]Value, error) {
	table, is := v.raw.(map[string]any)
	if !is {
		return nil, v.Errorf("this must be a table: write [%s] on a line of its own, with its keys below", dotted(v.path))
	}
	var entries []Value
	for _, name := range slices.Sorted(maps.Keys(table)) {
		entry := v
		entry.Name, entry.raw, entry.path = name, table[name], append(slices.Clone(v.path), name)
		entry.Origin.Line = cmp.Or(v.lines[dotted(entry.path)], v.Origin.Line)
		entries = append(entries, entry)
	}
	slices.SortStableFunc(entries, func(a, b Value) int { return a.Origin.Line - b.Origin.Line })
	return entries, nil
}

// Items returns the values of a list, or of text that commas separate.
func (v Value) Items() []Value {
	list, is := v.raw.([]any)
	if text, isText := v.raw.(string); isText {
		for part := range strings.SplitSeq(text, ",") {
			if strings.TrimSpace(part) != "" {
				list = append(list, part)
			}
		}
	} else if !is {
		return []Value{v}
	}
	items := make([]Value, len(list))
	for i, raw := range list {
		items[i] = v
		items[i].raw = raw
	}
	return items
}

// Fields maps the keys that a table may have to what reads each.
type Fields map[string]func(Value) error

// Field returns an entry of Fields that reads into a variable.
func Field[T any](into *T, read Reader[T]) func(Value) error {
	return func(v Value) (err error) {
		*into, err = read(v, *into)
		return err
	}
}

// ReadFields hands each entry of a table to its field, and refuses any other key.
func (v Value) ReadFields(fields Fields) error {
	seen := map[string]Value{}
	return v.each(func(entry Value) error {
		key := normalKey(entry.Name)
		read, known := fields[key]
		if !known {
			return entry.unknownKey(slices.Sorted(maps.Keys(fields)))
		}
		if first, twice := seen[key]; twice {
			return entry.Errorf("line %d already sets %s: remove one of the two", first.Origin.Line, key)
		}
		seen[key] = entry
		return read(entry)
	})
}

func (v Value) unknownKey(known []string) error {
	key := normalKey(v.Name)
	if _, topLevel := definitions[key]; topLevel {
		return v.Errorf("%s does not belong to a table: move it above the first [table] of the file", key)
	}
	return v.Errorf("unknown key: %s", spelling.Instead(key, known))
}

// dotted writes a key as TOML does.
func dotted(path []string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	parts := slices.Clone(path)
	for i, part := range parts {
		if part == "" || strings.Trim(part, bare) != "" {
			parts[i] = strconv.Quote(part)
		}
	}
	return strings.Join(parts, ".")
}
