package app

import (
	"maps"
	"slices"

	"effort/internal/classify"
	"effort/internal/classify/embedded"
	"effort/internal/config"
)

// classifiers builds each classifier by its name. Another one adds itself from the init function of its file.
var classifiers = map[string]func(*config.Config) (classify.Classifier, error){
	embedded.Name: func(cfg *config.Config) (classify.Classifier, error) { return Embedded(cfg), nil },
}

// Classifier is the setting that names the classifier.
var Classifier = config.Define(config.Info{
	Key: "classifier", Arg: "NAME", Default: embedded.Name,
	Help: "what judges a prompt: embedded, which needs no key and sends nothing, or systemone for a service",
}, config.Scalar(func(name string) (string, error) {
	return config.Choose(name, slices.Sorted(maps.Keys(classifiers))...)
}))

// NewClassifier returns the classifier that the settings name.
func NewClassifier(cfg *config.Config) (classify.Classifier, error) {
	return classifiers[Classifier.Get(cfg)](cfg)
}

// Embedded returns the embedded classifier, with the user's tuned weights if there are any.
// Damaged ones are only logged, since they must not stop an agent from starting.
func Embedded(cfg *config.Config) *embedded.Classifier {
	classifier, err := embedded.Open(cfg.Paths.Data)
	if err != nil {
		FileLog(cfg.Paths.Log()).Warn("using the shipped classifier", "error", err)
	}
	return classifier
}
