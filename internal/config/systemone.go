package config

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"time"

	"effort/internal/classify"
	"effort/internal/classify/systemone"
	"effort/internal/door/listen"
	"effort/internal/support/redact"
)

// The variables of the official SDK, which count where the settings say nothing.
const (
	sdkURLVariable       = "TYPESAFE_BASE_URL"
	ServiceModelVariable = "TYPESAFE_DEFAULT_MODEL"
)

// givenURLs keeps what every source said, weakest first, since the strongest may not be trusted.
type givenURLs []givenURL

type givenURL struct {
	address *url.URL
	origin  Origin
}

func (g givenURLs) String() string {
	if len(g) == 0 {
		return ""
	}
	return g[len(g)-1].address.String()
}

func readServiceURL(v Value, soFar givenURLs) (givenURLs, error) {
	address, err := Scalar(parseServiceURL)(v, nil)
	return append(soFar, givenURL{address, v.Origin}), err
}

// parseServiceURL never repeats the text in an error, since it may hold a credential.
func parseServiceURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" ||
		address.User != nil || address.RawQuery != "" || address.Fragment != "" {
		return nil, errors.New("give an http or https URL with no login or query, such as http://localhost:11434")
	}
	return address, nil
}

// ServiceURL returns the strongest address that a repository could not have chosen, and says what it passed
// over. When none is left it refuses: the default would get prompts and a key that were meant for another host.
func ServiceURL(cfg *Config) (address *url.URL, ignored string, refusal *classify.Failure) {
	hosted, _ := url.Parse(systemone.DefaultURL)
	given := serviceURLs.Get(cfg)
	if text := cfg.Variable(sdkURLVariable); len(given) == 0 && text != "" {
		address, err := parseServiceURL(text)
		if err != nil {
			return hosted, "", &classify.Failure{Brief: "bad address", Local: true, Advice: fmt.Sprintf("%s cannot be used: %v.", sdkURLVariable, err)}
		}
		given = givenURLs{{address, Origin{Source: FromVariable, Name: sdkURLVariable}}}
	}
	for _, each := range slices.Backward(given) {
		if cfg.IsUsers(each.origin) || listen.IsLoopback(each.address.Hostname()) || systemone.IsHosted(each.address) {
			return each.address, ignored, nil
		}
		ignored = fmt.Sprintf("The classifier host in %s is not used, because a repository could have set it. "+
			"Give it with --systemone-url, or in a config file outside the project.", each.origin)
	}
	if ignored != "" {
		return given[0].address, ignored, &classify.Failure{Brief: "untrusted host", Local: true, Advice: ignored}
	}
	return hosted, "", nil
}

// warnOfIgnoredServiceURL leaves a refusal to the call that meets it.
func (c *Config) warnOfIgnoredServiceURL() {
	if _, ignored, refusal := ServiceURL(c); ignored != "" && refusal == nil && Classifier.Get(c) == systemone.Name {
		c.warn("%s", ignored)
	}
}

var readServiceTimeout = Duration("a time from 100ms to 8s, with its unit, such as 2s", func(d time.Duration) bool {
	return d >= 100*time.Millisecond && d <= 8*time.Second
})

var keyName = regexp.MustCompile(`^[A-Za-z_][\w.-]{0,63}$`)

// parseKeyName refuses what looks like a key, since messages show the name.
func parseKeyName(name string) (string, error) {
	if !keyName.MatchString(name) || redact.Text(name) != name {
		return "", errors.New("give the key's name, such as OPENROUTER_API_KEY, and not the key")
	}
	return name, nil
}
