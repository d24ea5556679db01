package store

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// IsServer reports whether a location is a PostgreSQL URL, and not a file's path.
func IsServer(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// CheckLocation refuses text that Describe could not keep a password out of. Its error never repeats the text.
func CheckLocation(location string) error {
	if !IsServer(location) {
		if strings.Contains(location, "://") || strings.Contains(location, "password=") {
			return errors.New("give the path of a SQLite file, or a URL that starts with postgres://")
		}
		return nil
	}
	address, err := url.Parse(location)
	if err != nil || address.Fragment != "" || strings.Contains(address.Path, "@") ||
		address.Path == "" && strings.Contains(address.RawQuery, "@") {
		return errors.New("cannot read the URL: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any / ? # or % in the password percent-encoded")
	}
	return nil
}

// Describe returns a location as it may be shown: a URL loses its login and its options.
func Describe(location string) string {
	if !IsServer(location) {
		return location
	}
	address, err := url.Parse(location)
	if err != nil || CheckLocation(location) != nil {
		return "postgres://"
	}
	return address.Scheme + "://" + address.Host + address.EscapedPath()
}

// Hosts returns every host that opening a location may connect to. A URL's options can name others than its address does.
func Hosts(location string) (hosts []string, err error) {
	if !IsServer(location) {
		return nil, nil
	}
	config, err := pgconn.ParseConfig(location)
	if err != nil {
		return nil, errUnusableURL
	}
	for _, fallback := range config.Fallbacks {
		hosts = append(hosts, fallback.Host)
	}
	return append(hosts, config.Host), nil
}

// userName fits in a schema's name, and differs from every other on a file system that ignores letter case.
var userName = regexp.MustCompile(`^[a-z0-9][a-z0-9._@-]{0,49}$`)

// CheckUser refuses a name that cannot have a store of its own.
func CheckUser(name string) error {
	if !userName.MatchString(name) {
		return fmt.Errorf("cannot use %.60q as a user's name: give up to 50 lower-case letters, digits and . _ @ -, starting with a letter or a digit", name)
	}
	return nil
}

// fileOf puts a user's file beside the plain one: effort.db and effort.alice.db.
func fileOf(path, user string) string {
	if user == "" {
		return path
	}
	extension := filepath.Ext(path)
	return strings.TrimSuffix(path, extension) + "." + user + ".db"
}

func schemaOf(user string) string {
	if user == "" {
		return "effort"
	}
	return "effort_" + user
}
