package app

import (
	"effort/internal/classify"
	"effort/internal/classify/embedded"
	"effort/internal/classify/systemone"
	"effort/internal/config"
	"effort/internal/support/logs"
)

// NewClassifier returns the classifier that the settings name.
func NewClassifier(cfg *config.Config) (classify.Classifier, error) {
	if config.Classifier.Get(cfg) == systemone.Name {
		return NewSystemOne(cfg), nil
	}
	return Embedded(cfg), nil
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
