// Command read gives the trainer each turn as the product reads it, so that the reading is written once.
// It takes a vocabulary's path, and turns JSON Lines of classify.Input into JSON Lines of tokens and word features.
package main

import (
	"encoding/json"
	"log"
	"os"

	"effort/internal/classify"
	"effort/internal/classify/embedded/encoder"
	"effort/internal/classify/embedded/feature"
)

func main() {
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	vocabulary, out := encoder.ParseVocabulary(string(text)), json.NewEncoder(os.Stdout)
	for lines := json.NewDecoder(os.Stdin); lines.More(); {
		var in classify.Input
		if err := lines.Decode(&in); err != nil {
			log.Fatal(err)
		}
		tokens, turn := vocabulary.Read(in), feature.Read(in)
		reading := struct {
			encoder.Tokens
			Features map[uint32]float32 `json:"features"`
			Foreign  bool               `json:"foreign"`
		}{tokens, map[uint32]float32{}, turn.Prompt.Foreign()}
		for _, f := range turn.Features(tokens.IDs[:tokens.Prompt]) {
			reading.Features[f.Index] = f.Value
		}
		if err := out.Encode(reading); err != nil {
			log.Fatal(err)
		}
	}
}
