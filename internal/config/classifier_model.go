package config

import (
	"net/url"

	"effort/internal/classify/model"
	"effort/internal/door/listen"
)

// The settings of classifier = "model".
var (
	ClassifierURL = define(Info{
		Key: "classifier_url", Arg: "URL", Scope: UserOnly, Harmless: isLoopbackURL,
		Help: "an OpenAI- or Anthropic-compatible server for classifier = model; without one, Claude Code asks on your login",
	}, Scalar(parseServiceURL))

	ClassifierModel = define(Info{
		Key: "classifier_model", Arg: "NAME",
		Help: "the model that judges with classifier = model, in place of " + model.DefaultClientModel + " in Claude Code or the server's only one",
	}, Text())

	ClassifierKeyName = define(Info{
		Key: "classifier_key_name", Arg: "NAME", Scope: UserOnly,
		Help: "the variable that holds the key for classifier_url, such as OPENAI_API_KEY",
	}, Scalar(parseKeyName))

	ClassifierTimeout = define(Info{
		Key: "classifier_timeout", Arg: "TIME", Default: model.DefaultTimeout.String(),
		Help: "how long enforce mode waits for that model, before it uses the embedded classifier's pick",
	}, readServiceTimeout)
)

// AsksClient reports whether prompts are judged by a model that the client asks.
func AsksClient(cfg *Config) bool {
	return Classifier.Get(cfg) == model.Name && ClassifierURL.Get(cfg) == nil
}

func isLoopbackURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && listen.IsLoopback(address.Hostname())
}
