// Command train fits the embedded classifier's weights and prints their cross-validated figures as JSON.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"

	"effort/tools/train/linear"
)

func main() {
	turns := flag.String("turns", "", "labelled turns, as xz-compressed JSON Lines")
	out := flag.String("out", "internal/classify/embedded/weights.bin", "where to write the weights")
	flag.Parse()
	if err := run(*turns, *out); err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func run(turnsPath, out string) error {
	if turnsPath == "" {
		return errors.New("no training data: pass -turns with the path of turns.jsonl.xz")
	}
	turns, err := linear.ReadTurns(turnsPath)
	if err != nil {
		return fmt.Errorf("%w; see docs/classifier.md for what -turns takes", err)
	}
	weights, report, err := linear.Train(turns)
	if err != nil {
		return err
	}
	if err := os.WriteFile(out, weights, 0o644); err != nil {
		return fmt.Errorf("%w; run from the repository's root, or pass -out", err)
	}
	printer := json.NewEncoder(os.Stdout)
	printer.SetIndent("", "  ")
	return printer.Encode(report)
}
