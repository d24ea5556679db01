package config

import (
	"slices"
	"strings"

	"effort/internal/door/listen"
	"effort/internal/store"
)

// Location is a path or a URL. Printed or encoded, it has no password.
type Location string

func (l Location) String() string { return store.Describe(string(l)) }

// MarshalText implements encoding.TextMarshaler.
func (l Location) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

func readLocation(v Value, _ Location) (Location, error) {
	text, err := v.Text()
	if err == nil {
		err = store.CheckLocation(text)
	}
	if err == nil && !store.IsServer(text) {
		text, err = Path(v, "")
	}
	return Location(text), err
}

// isLocal reports whether records that go to a location stay on this machine.
func isLocal(location string) bool {
	hosts, err := store.Hosts(location)
	return err == nil && !slices.ContainsFunc(hosts, func(host string) bool { return !listen.IsLoopback(host) })
}

// ParseUser returns a user's name in the one spelling that the store knows.
func ParseUser(name string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	return name, store.CheckUser(name)
}
