package app

import (
	"cmp"
	"slices"
	"strings"

	"effort/internal/config"
	"effort/internal/door/listen"
	"effort/internal/store"
)

var (
	// StoreLocation is the setting that names the store.
	StoreLocation = config.Define(config.Info{
		Key: "store", Arg: "PATH|URL", UserOnly: true, Harmless: isLocal,
		Help: "a SQLite file or a postgres:// URL, in place of effort.db in the data folder; a flag shows in the list of processes, so leave the password to PGPASSWORD",
	}, readLocation)

	// StoreUser is the setting that says whose store a command opens.
	StoreUser = config.Define(config.Info{
		Key: "user", Arg: "NAME", UserOnly: true,
		Help: "the gateway's user whose conversations a command works on",
	}, config.Scalar(ParseUser))
)

// Location is a path or a URL. Printed or encoded, it has no password.
type Location string

func (l Location) String() string { return store.Describe(string(l)) }

// MarshalText implements encoding.TextMarshaler.
func (l Location) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

func readLocation(v config.Value, _ Location) (Location, error) {
	text, err := v.Text()
	if err == nil {
		err = store.CheckLocation(text)
	}
	if err == nil && !store.IsServer(text) {
		text, err = config.Path(v, "")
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

// OpenStore opens the store that the settings name. Options.User, if set, wins over them.
func OpenStore(cfg *config.Config, options store.Options) *store.Store {
	options.User = cmp.Or(options.User, StoreUser.Get(cfg))
	return store.Open(cmp.Or(string(StoreLocation.Get(cfg)), cfg.Paths.Store()), options)
}
