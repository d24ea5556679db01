package app

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"time"

	"effort/internal/classify"
	"effort/internal/classify/systemone"
	"effort/internal/config"
	"effort/internal/door/listen"
	"effort/internal/support/redact"
)

// The variables of the official SDK, which count where the settings say nothing.
const (
	sdkURLVariable   = "TYPESAFE_BASE_URL"
	sdkModelVariable = "TYPESAFE_DEFAULT_MODEL"
)

var (
	serviceURLs = config.Define(config.Info{
		Key: "systemone_url", Arg: "URL",
		Help: "the System One server, in place of " + sdkURLVariable + " or " + systemone.DefaultURL,
	}, readServiceURL)

	serviceModel = config.Define(config.Info{
		Key: "systemone_model", Arg: "NAME",
		Help: "the model that the server is asked for, in place of " + sdkModelVariable + " or " + systemone.DefaultModel,
	}, config.Text())

	serviceKey = config.Define(config.Info{
		Key: "systemone_key", Arg: "KEY",
		Help: "the server's key; a flag shows in the list of processes, so prefer a key file",
	}, config.Scalar(func(key string) (redact.Secret, error) { return redact.Secret(key), nil }))

	serviceKeyFile = config.Define(config.Info{
		Key: "systemone_key_file", Arg: "PATH", UserOnly: true,
		Help: "a file that holds the key: bare, as NAME=value, or in a JSON object",
	}, config.Path)

	serviceKeyName = config.Define(config.Info{
		Key: "systemone_key_name", Arg: "NAME", Default: systemone.DefaultKeyName, UserOnly: true,
		Help: "the key's name in the key file or, with no file, the variable that holds it",
	}, config.Scalar(parseKeyName))

	serviceTimeout = config.Define(config.Info{
		Key: "systemone_timeout", Arg: "TIME", Default: systemone.DefaultTimeout.String(),
		Help: "how long enforce mode waits for the server's verdict",
	}, config.Duration("a time from 100ms to 8s, with its unit, such as 2s", func(d time.Duration) bool {
		return d >= 100*time.Millisecond && d <= 8*time.Second
	}))

	serviceEnsemble = config.Define(config.Info{
		Key: "systemone_ensemble", Arg: "BOOL", Default: "true",
		Help: "whether to ask with up to three contexts at once and average them",
	}, config.Bool())

	serviceBudget = config.Define(config.Info{
		Key: "systemone_budget", Arg: "BYTES", Default: fmt.Sprint(systemone.MaxBudget),
		Help: "the most state in one request to the server; lower it for a model with a short context",
	}, config.Whole(systemone.MinBudget, systemone.MaxBudget))
)

func init() {
	classifiers[systemone.Name] = func(cfg *config.Config) (classify.Classifier, error) { return NewSystemOne(cfg), nil } //nolint:unparam // The map fixes the signature.
	config.Check(func(cfg *config.Config) error {
		if _, ignored, refusal := chooseServiceURL(cfg); ignored != "" && refusal == nil && Classifier.Get(cfg) == systemone.Name {
			cfg.Warnings = append(cfg.Warnings, ignored)
		}
		return nil
	})
}

// NewSystemOne returns the service that the settings describe. It touches no file, and a mistake in the setup
// is the failure of each call, so that it never stops a client from starting.
func NewSystemOne(cfg *config.Config) *systemone.Classifier {
	address, _, refusal := chooseServiceURL(cfg)
	keyName := serviceKeyName.Get(cfg)
	client := &systemone.Client{
		URL: address, Refusal: refusal,
		Model: cmp.Or(serviceModel.Get(cfg), cfg.Variable(sdkModelVariable), systemone.DefaultModel),
		Key:   systemone.Key{Given: serviceKey.Get(cfg), File: serviceKeyFile.Get(cfg), Name: keyName, Variable: redact.Secret(cfg.Variable(keyName))},
	}
	return systemone.New(client, systemone.Options{Timeout: serviceTimeout.Get(cfg), Budget: serviceBudget.Get(cfg), Single: !serviceEnsemble.Get(cfg)})
}

// givenURLs keeps what every source said, weakest first, since the strongest may not be trusted.
type givenURLs []givenURL

type givenURL struct {
	address *url.URL
	origin  config.Origin
}

func (g givenURLs) String() string {
	if len(g) == 0 {
		return ""
	}
	return g[len(g)-1].address.String()
}

func readServiceURL(v config.Value, soFar givenURLs) (givenURLs, error) {
	address, err := config.Scalar(parseServiceURL)(v, nil)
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

// chooseServiceURL returns the strongest address that a repository could not have chosen, and says what it passed
// over. When none is left it refuses: the default would get prompts and a key that were meant for another host.
func chooseServiceURL(cfg *config.Config) (address *url.URL, ignored string, refusal *classify.Failure) {
	hosted, _ := url.Parse(systemone.DefaultURL)
	given := serviceURLs.Get(cfg)
	if text := cfg.Variable(sdkURLVariable); len(given) == 0 && text != "" {
		address, err := parseServiceURL(text)
		if err != nil {
			return hosted, "", &classify.Failure{Brief: "bad address", Local: true, Advice: fmt.Sprintf("%s cannot be used: %v.", sdkURLVariable, err)}
		}
		given = givenURLs{{address, config.Origin{Source: config.FromVariable, Name: sdkURLVariable}}}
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

var keyName = regexp.MustCompile(`^[A-Za-z_][\w.-]{0,63}$`)

// parseKeyName refuses what looks like a key, since messages show the name.
func parseKeyName(name string) (string, error) {
	if !keyName.MatchString(name) || redact.Text(name) != name {
		return "", errors.New("give the key's name, such as OPENROUTER_API_KEY, and not the key")
	}
	return name, nil
}
