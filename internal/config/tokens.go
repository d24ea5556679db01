package config

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	// TokenPrefix starts every access token.
	TokenPrefix = "eft_"
	hashPrefix  = "sha256:"
)

// A Grant lets the holder of one token in as a user. With none, a server has one user and stays on loopback.
type Grant struct {
	User string `json:"user"`
	hash [sha256.Size]byte
}

func (g Grant) String() string { return g.User }

// Users returns the names that have a token, in order and each once.
func Users(cfg *Config) (names []string) {
	for _, grant := range Tokens.Get(cfg) {
		names = append(names, grant.User)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// NewToken returns a random token and the hash to put in the settings. With 130 random bits it needs no salt
// and no slow hash.
func NewToken() (token, hash string) {
	token = TokenPrefix + rand.Text()
	return token, fmt.Sprintf("%s%x", hashPrefix, sha256.Sum256([]byte(token)))
}

// UserOf returns the holder of a token. It compares with every grant, each in constant time.
func UserOf(grants []Grant, token string) (user string, found bool) {
	hash := sha256.Sum256([]byte(token))
	for _, grant := range grants {
		if subtle.ConstantTimeCompare(hash[:], grant.hash[:]) == 1 {
			user, found = grant.User, true
		}
	}
	return user, found
}

// readGrants takes a table from names to one hash or a list of them, or NAME=HASH pairs.
func readGrants(v Value, soFar []Grant) ([]Grant, error) {
	grants := slices.Clone(soFar)
	entries := []Value{v}
	if v.IsTable() {
		entries, _ = v.Entries()
	}
	for _, entry := range entries {
		for _, item := range entry.Items() {
			hash, err := item.Text()
			if err != nil {
				return nil, entry.Errorf(`give a hash in quotes, and put a name that has a dot in quotes too`)
			}
			name := entry.Name
			if !v.IsTable() {
				name, hash, _ = strings.Cut(hash, "=")
			}
			grant, err := parseGrant(name, hash)
			if err != nil {
				return nil, entry.Errorf("%w", err)
			}
			if slices.ContainsFunc(grants, func(g Grant) bool { return g.hash == grant.hash && g.User != grant.User }) {
				return nil, entry.Errorf("another user has the same token: make a new one with `effort token %s`", grant.User)
			}
			grants = append(grants, grant)
		}
	}
	return grants, nil
}

// parseGrant never repeats the hash in an error, since it may be the token itself.
func parseGrant(name, text string) (grant Grant, err error) {
	digits, marked := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), hashPrefix)
	hash, err := hex.DecodeString(digits)
	if !marked || err != nil || len(hash) != sha256.Size {
		return grant, errors.New("give the user's name and the sha256: hash that `effort token NAME` prints, and not the token")
	}
	grant.hash = [sha256.Size]byte(hash)
	grant.User, err = ParseUser(name)
	return grant, err
}
