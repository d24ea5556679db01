package app

import (
	"cmp"

	"effort/internal/classify"
	"effort/internal/classify/embedded"
	"effort/internal/classify/systemone"
	"effort/internal/config"
	"effort/internal/support/logs"
	"effort/internal/support/redact"
)

// NewClassifier returns the classifier that the settings name.
func NewClassifier(cfg *config.Config) classify.Classifier {
	if config.Classifier.Get(cfg) == systemone.Name {
		return NewSystemOne(cfg)
	}
	return Embedded(cfg)
}

// Embedded returns the embedded classifier, with the user's tuned weights if there are any.
// Damaged ones are only logged, since they must not stop an agent from starting.
func Embedded(cfg *config.Config) *embedded.Classifier {
	classifier, err := embedded.Open(cfg.Paths.Data)
	if err != nil {
		logs.File(cfg.Paths.Log()).Warn("using the shipped classifier", "error", err)
	}
	return classifier
}

// NewSystemOne returns the service that the settings describe. It touches no file, and a mistake in the setup
// is the failure of each call, so that it never stops a client from starting.
func NewSystemOne(cfg *config.Config) *systemone.Classifier {
	address, _, refusal := config.ServiceURL(cfg)
	keyName := config.ServiceKeyName.Get(cfg)
	client := &systemone.Client{
		URL: address, Refusal: refusal,
		Model: cmp.Or(config.ServiceModel.Get(cfg), cfg.Variable(config.ServiceModelVariable), systemone.DefaultModel),
		Key:   systemone.Key{Given: config.ServiceKey.Get(cfg), File: config.ServiceKeyFile.Get(cfg), Name: keyName, Variable: redact.Secret(cfg.Variable(keyName))},
	}
	return systemone.New(client, systemone.Options{Timeout: config.ServiceTimeout.Get(cfg), Budget: config.ServiceBudget.Get(cfg), Single: !config.ServiceEnsemble.Get(cfg)})
}
