package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"
)

// Upstream maps "anthropic", "openai" and "gemini" to the URL that stands for the provider's origin.
// A provider is absent unless the user named it. A URL has no trailing slash.
var Upstream = Define(Info{
	Key: "upstream", Arg: "PROVIDER=URL",
	Help: "where requests for anthropic, openai or gemini go, in place of the provider's origin; repeatable",
}, readUpstreams)

var providers = []string{"anthropic", "openai", "gemini"}

func readUpstreams(v Value, soFar map[string]*url.URL) (map[string]*url.URL, error) {
	upstreams := map[string]*url.URL{}
	maps.Copy(upstreams, soFar)
	if v.IsTable() {
		fields := Fields{}
		for _, provider := range providers {
			fields[provider] = func(entry Value) (err error) {
				upstreams[provider], err = Scalar(parseUpstream)(entry, nil)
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
		provider, err := Choose(name, providers...)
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
