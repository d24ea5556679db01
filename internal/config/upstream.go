package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"effort/internal/support/spelling"
)

// providers are the names in Upstream whose URL stands for a provider's origin. Any other names a host that a client
// picks by its path. Each is absent unless the user gave it, and a URL has no trailing slash.
var providers = []string{"anthropic", "openai", "gemini"}

// NamedUpstream returns the upstream, other than a provider's, that a name stands for however it is spelled.
func NamedUpstream(c *Config, typed string) (name string, address *url.URL) {
	if name = normalKey(typed); slices.Contains(providers, name) {
		return name, nil
	}
	return name, Upstream.Get(c)[name]
}

// UpstreamNames lists the upstreams other than the providers'.
func UpstreamNames(c *Config) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(Upstream.Get(c))), func(name string) bool { return slices.Contains(providers, name) })
}

var (
	nameShape = regexp.MustCompile(`^[a-z][a-z0-9_.]{0,39}$`)
	// variant is a name such as openai_eu or gemini2, which is close to a provider's on purpose.
	variant = regexp.MustCompile(`^(` + strings.Join(providers, "|") + `)[_.0-9]`)
)

// upstreamName refuses what looks like a slip for a provider's name, whose requests would go to its origin unnoticed.
func upstreamName(typed string) (string, error) {
	name := normalKey(typed)
	if _, near := spelling.Nearest(name, providers); near && !variant.MatchString(name) {
		return Choose(typed, providers...)
	}
	if !nameShape.MatchString(name) || name == "v1" {
		return "", errors.New("that cannot name an upstream: use a short word, as in openrouter=https://openrouter.ai/api/v1")
	}
	return name, nil
}

func readUpstreams(v Value, soFar map[string]*url.URL) (map[string]*url.URL, error) {
	upstreams := map[string]*url.URL{}
	maps.Copy(upstreams, soFar)
	if v.IsTable() {
		entries, _ := v.Entries() // It is a table.
		names := slices.Clone(providers)
		for _, entry := range entries {
			// Anything else is left to ReadFields, which explains a slip or a misplaced setting.
			_, isSetting := definitions[normalKey(entry.Name)]
			if name, err := upstreamName(entry.Name); err == nil && !isSetting {
				names = append(names, name)
			}
		}
		fields := Fields{}
		for _, name := range names {
			fields[name] = func(entry Value) (err error) {
				upstreams[name], err = Scalar(parseUpstream)(entry, nil)
				return err
			}
		}
		return upstreams, v.ReadFields(fields)
	}
	for _, item := range v.Items() {
		pair, err := item.Text()
		if err != nil {
			return nil, err
		}
		name, address, found := strings.Cut(pair, "=")
		if !found || strings.Contains(name, "/") {
			return nil, errors.New("name the provider too, as in openai=https://gateway.example.com")
		}
		provider, err := upstreamName(name)
		if err != nil {
			return nil, err
		}
		if upstreams[provider], err = parseUpstream(strings.TrimSpace(address)); err != nil {
			return nil, fmt.Errorf("%s: %w", provider, err)
		}
	}
	return upstreams, nil
}

// parseUpstream never repeats the text in an error, since it may hold a credential.
func parseUpstream(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimRight(text, "/"))
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return nil, errors.New("this is not an http or https URL: give one such as https://gateway.example.com")
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return nil, errors.New("the URL has a login, a query or a fragment: leave it out; the client's own credentials are forwarded")
	}
	return address, nil
}
