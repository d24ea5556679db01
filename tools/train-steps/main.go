// Command train-steps fits the embedded per-step model and prints its cross-validated figures as JSON.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"

	"effort/tools/train-steps/boosted"
)

func main() {
	transcripts := flag.String("transcripts", "", "a folder of transcripts with a manifest.jsonl")
	out := flag.String("out", "internal/classify/embedded/steps.bin", "where to write the model")
	flag.Parse()
	if err := run(*transcripts, *out); err != nil {
		fmt.Fprintf(os.Stderr, "train-steps: %v; see docs/figures.md\n", err)
		os.Exit(1)
	}
}

func run(transcripts, out string) error {
	if transcripts == "" {
		return errors.New("no training data: pass -transcripts")
	}
	samples, err := boosted.ReadSteps(context.Background(), transcripts)
	if err != nil {
		return err
	}
	forest, report, err := boosted.Train(samples)
	if err != nil {
		return err
	}
	file, err := forest.Encode()
	if err != nil {
		return err
	}
	if err := os.WriteFile(out, file, 0o644); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(report)
}
