package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"effort/internal/classify"
	"effort/internal/classify/model"
	"effort/internal/classify/systemone"
	"effort/internal/view/report"
)

// printRequests shows what the classifier would be sent. The key goes in a header, which is not shown.
func printRequests(out, stderr io.Writer, classifier classify.Classifier, in classify.Input) error {
	if judge, is := classifier.(*model.Classifier); is {
		if failure := judge.Check(); failure != nil {
			notify(stderr, failure.Advice)
		}
		address, body := judge.Asker.Request(model.NewQuestion(in))
		return report.WriteJSON(out, struct {
			URL  string          `json:"url,omitempty"`
			Body json.RawMessage `json:"body"`
		}{address, body})
	}
	service, remote := classifier.(*systemone.Classifier)
	if !remote {
		notify(stderr, "this classifier runs inside effort and is sent nothing: add --classifier systemone to see a service's requests")
		return nil
	}
	variants, err := service.Variants(in)
	if err != nil {
		return fmt.Errorf("build the requests: %w", err)
	}
	if failure := service.Client.Check(); failure != nil {
		notify(stderr, failure.Advice)
	}
	for _, variant := range variants {
		request := struct {
			URL string `json:"url"`
			systemone.Variant
		}{service.Client.Endpoint(), variant}
		if err := report.WriteJSON(out, request); err != nil {
			return err
		}
	}
	return nil
}
