package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"effort/internal/support/redact"
)

// Choices returns the words that a setting takes, or nothing if it is not limited to some.
// They are learnt from how its reader refuses another, so they cannot differ from what it accepts.
func (i Info) Choices() []string {
	if i.Arg == BoolArg {
		return []string{"true", "false"}
	}
	_, err := definitions[i.Key].read(Value{Name: i.Key, raw: "?"}, nil)
	if refusal, is := errors.AsType[*choiceError](err); is {
		return refusal.choices
	}
	return nil
}

// Listed is a value in force, as text that is safe to show.
type Listed struct {
	// Key is dotted for an entry of a table.
	Key string `json:"key"`
	// Value is empty for a setting that has none.
	Value  string `json:"value"`
	Origin Origin `json:"origin"`
}

// List returns every setting in the order of the keys, with a row for each entry of a table.
func (c *Config) List() (rows []Listed) {
	for _, info := range All() {
		var entries []Listed
		switch {
		case info.Key == Upstream.Key:
			entries = c.listUpstreams()
		case info.FileOnly() && !info.isSecret() && c.origins[info.Key].Source == FromFile:
			entries = c.listTable(info.Key)
		}
		if len(entries) == 0 {
			entries = []Listed{{info.Key, show(info, c.values[info.Key]), c.origins[info.Key]}}
		}
		rows = append(rows, entries...)
	}
	return rows
}

// listUpstreams gives each provider its own origin, since a source replaces only those that it names.
func (c *Config) listUpstreams() []Listed {
	byProvider := map[string]Listed{}
	for _, v := range c.given[Upstream.Key] {
		named, _ := readUpstreams(v, nil) // Load has read it already.
		for provider, address := range named {
			byProvider[provider] = Listed{Upstream.Key + "." + provider, redact.Text(address.String()), v.Origin}
		}
	}
	return slices.SortedFunc(maps.Values(byProvider), func(a, b Listed) int { return strings.Compare(a.Key, b.Key) })
}

// listTable lays the project's entries over the user's.
func (c *Config) listTable(key string) (rows []Listed) {
	for _, v := range c.given[key] {
		added := flatten(v)
		replaced := map[string]bool{}
		for _, row := range added {
			replaced[row.Key] = true
		}
		rows = append(slices.DeleteFunc(rows, func(row Listed) bool { return replaced[row.Key] }), added...)
	}
	return rows
}

func flatten(v Value) (rows []Listed) {
	entries, err := v.Entries()
	if err != nil {
		return []Listed{{dotted(v.path), show(Info{}, v.raw), v.Origin}}
	}
	for _, entry := range entries {
		rows = append(rows, flatten(entry)...)
	}
	return rows
}

func asText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case fmt.Stringer:
		return value.String()
	case float64:
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(value, 'f', -1, 64), "+"))
	}
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return fmt.Sprint(value)
	}
	items := make([]string, list.Len())
	for i := range items {
		items[i] = asText(list.Index(i).Interface())
	}
	return strings.Join(items, ",")
}

var namesSecret = regexp.MustCompile(`(^|_)(key|token|secret|password)s?$`)

func (i Info) isSecret() bool { return namesSecret.MatchString(i.Key) && i.Arg != "PATH" }

// show hides a credential by its setting's name, by its place in a URL, or by its shape.
func show(info Info, value any) string {
	text := asText(value)
	if info.isSecret() {
		return redact.Secret(text).String()
	}
	// A key is easily pasted in the place of its file's path.
	if info.Arg == "PATH" && strings.Contains(info.Key, "key") && text != "" {
		if _, err := os.Stat(text); err != nil {
			return "(no such file)"
		}
	}
	if address, err := url.Parse(text); err == nil && address.Host != "" {
		address.User, address.RawQuery = nil, ""
		text = address.String()
	}
	return redact.Text(text)
}
