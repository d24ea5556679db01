package app

import (
	"cmp"

	"effort/internal/classify/systemone"
	"effort/internal/config"
	"effort/internal/support/redact"
)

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
