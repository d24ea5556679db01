package doctor

import (
	"context"
	"errors"
	"fmt"

	"effort/internal/app"
	"effort/internal/classify"
	"effort/internal/classify/systemone"
	"effort/internal/config"
)

const testPrompt = "commit this"

// checkClassifier calls a service only when asked to, and then sends nothing of the user's but the key.
func checkClassifier(ctx context.Context, cfg *config.Config, ask bool) Finding {
	const topic, fallBack = "classifier", `set classifier = "embedded", which needs no setup`
	name := app.Classifier.Get(cfg)
	classifier, err := app.NewClassifier(cfg)
	if err != nil {
		return Finding{topic, Problem, err.Error(), fallBack}
	}
	if service, remote := classifier.(*systemone.Classifier); remote {
		name = service.Name()
		if failure := service.Client.Check(); failure != nil {
			return Finding{topic, Problem, name + ": " + failure.Brief, failure.Advice}
		}
		if !ask {
			return Finding{Topic: topic, State: OK, Detail: name + " is set up, and was sent nothing; --ask tries it"}
		}
	}
	verdict, err := classifier.Classify(ctx, classify.Input{Prompt: testPrompt})
	if failure, is := errors.AsType[*classify.Failure](err); is {
		return Finding{topic, Problem, name + ": " + failure.Brief, failure.Advice}
	} else if err != nil {
		return Finding{topic, Problem, fmt.Sprintf("%s: %v", name, err), fallBack}
	}
	pick := verdict.Level(config.Threshold.Get(cfg))
	return Finding{Topic: topic, State: OK, Detail: fmt.Sprintf("%s picks %s for %q", name, pick, testPrompt)}
}
