package doctor

import (
	"context"
	"errors"
	"fmt"

	"effort/internal/app"
	"effort/internal/classify"
	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/store"
)

const testPrompt = "commit this"

// checkClassifier calls a service only when asked to, and then sends nothing of the user's but the key.
func checkClassifier(ctx context.Context, cfg *config.Config, ask bool) Finding {
	const topic, fallBack = "classifier", `set classifier = "embedded", which needs no setup`
	name := config.Classifier.Get(cfg)
	classifier := app.NewClassifier(cfg)
	if service, remote := classifier.(classify.Service); remote {
		name = service.Name()
		if failure := service.Check(); failure != nil {
			return Finding{topic, Problem, name + ": " + failure.Brief, failure.Advice}
		}
		if config.AsksClient(cfg) {
			return Finding{Topic: topic, State: OK, Detail: name + " is asked inside Claude Code alone; other clients need classifier_url"}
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

// checkLastCall finds a service that is set up well and fails all the same. With Ask, the call just made says more.
func checkLastCall(ctx context.Context, cfg *config.Config, s *store.Store, in Input) []Finding {
	service, remote := app.NewClassifier(cfg).(classify.Service)
	if !remote || in.Ask && !config.AsksClient(cfg) {
		return nil
	}
	var health router.Health
	// A store that cannot be read is a finding of its own.
	_, _ = s.Note(ctx, router.HealthPrefix+service.Name(), in.Now, &health)
	if health.Failure == nil || health.Failure.Local {
		return nil
	}
	detail := fmt.Sprintf("it failed its last call, on %s: %s", health.At.Local().Format("2006-01-02 at 15:04"), health.Failure.Brief)
	return []Finding{{"classifier", Warning, detail, health.Failure.Advice}}
}
