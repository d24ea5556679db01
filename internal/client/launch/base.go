package launch

import "net/url"

// parseBase reads a client's own base URL. It returns nil for none, and never repeats the text, which may hold a key.
func parseBase(setting, address string) (*url.URL, error) {
	if address == "" {
		return nil, nil
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.User != nil || base.RawQuery != "" {
		return nil, Decline("its %s is not a plain http or https URL: give one with no login and no query", setting)
	}
	return base, nil
}
