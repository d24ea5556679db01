package router

import (
	"context"
	"strings"

	"effort/internal/classify"
	"effort/internal/policy"
	"effort/internal/step"
)

// ask puts each new text of the step to the classifier.
func (r *Router) ask(ctx context.Context, classifier classify.Classifier, st step.Step) policy.Answers {
	var answers policy.Answers
	judge := func(texts ...string) (verdicts []classify.Verdict) {
		for _, text := range texts {
			if strings.TrimSpace(text) == "" {
				continue
			}
			verdict, err := classifier.Classify(ctx, classify.Input{Prompt: text, PreviousPrompt: st.PreviousPrompt, PreviousAnswer: st.PreviousAnswer})
			if err != nil {
				r.fault("classify", err)
				answers.Failure = "no answer"
				continue
			}
			verdicts = append(verdicts, verdict)
		}
		return verdicts
	}
	if st.StartsTurn() {
		if verdicts := judge(st.Text); len(verdicts) > 0 {
			answers.Prompt = &verdicts[0]
		}
		answers.Queued = judge(st.Queued...)
	}
	answers.Messages = judge(st.Messages...)
	return answers
}
