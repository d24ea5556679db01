package app

import (
	"cmp"
	"time"

	"effort/internal/catalog"
	"effort/internal/classify"
	"effort/internal/classify/embedded"
	"effort/internal/classify/model"
	"effort/internal/classify/systemone"
	"effort/internal/config"
	"effort/internal/router/step"
	"effort/internal/support/logs"
	"effort/internal/support/redact"
)

// NewClassifier returns the classifier that the settings name.
func NewClassifier(cfg *config.Config) classify.Classifier {
	switch config.Classifier.Get(cfg) {
	case model.Name:
		return newModel(cfg)
	case systemone.Name:
		return NewSystemOne(cfg)
	default:
		return Embedded(cfg)
	}
}

func newModel(cfg *config.Config) *model.Classifier {
	name := config.ClassifierModel.Get(cfg)
	var asker model.Asker = model.Client{Model: name}
	if address := config.ClassifierURL.Get(cfg); address != nil {
		host := model.Host{URL: address, Model: name, KeyName: config.ClassifierKeyName.Get(cfg)}
		if host.KeyName != "" {
			host.Key = redact.Secret(cfg.Variable(host.KeyName))
		}
		asker = host
	}
	return &model.Classifier{
		Asker: asker, Embedded: Embedded(cfg), Wait: config.ClassifierTimeout.Get(cfg),
		Price: func(id string, usage step.Usage) float64 {
			return cfg.Catalog().Lookup(catalog.Unalias(id), time.Now()).Cost(usage)
		},
	}
}

// OpenRelay has a model classifier with no server ask through the relay from now on.
func (a *App) OpenRelay() *model.Relay {
	relay := model.NewRelay()
	a.relay.Store(relay)
	a.current.Store(a.load(a.current.Load().config))
	return relay
}

// load builds the settings of a config.
func (a *App) load(cfg *config.Config) *loaded {
	settings := Settings(cfg)
	if judge, is := settings.Classifier.(*model.Classifier); is && config.AsksClient(cfg) {
		judge.Asker = model.Client{Relay: a.relay.Load(), Model: config.ClassifierModel.Get(cfg)}
	}
	return &loaded{cfg, settings}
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
