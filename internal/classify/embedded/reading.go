package embedded

import (
	_ "embed"
	"math"
	"strings"
	"sync"
	"unicode"

	"effort/internal/classify"
	"effort/internal/classify/embedded/encoder"
	"effort/internal/classify/embedded/feature"
	"effort/internal/classify/embedded/model"
)

var (
	//go:embed vocabulary.txt
	vocabularyFile string
	//go:embed encoder.bin
	encoderFile []byte

	loadEncoder = sync.OnceValues(func() (encoder.Vocabulary, *encoder.Encoder) {
		vocabulary := encoder.ParseVocabulary(vocabularyFile)
		return vocabulary, encoder.Load(encoderFile, vocabulary)
	})
)

// logitScale keeps the encoder's logits about as large as the other features, so that tuning moves them alike.
const logitScale = 0.25

// reading is what the word lists and the encoder make of a turn. Its numbers are probabilities.
type reading struct {
	*feature.Turn
	features []feature.Feature
	kinds    [len(kinds)]float64

	approves, continues, vague, irreversible float64
	unfamiliar                               bool
}

// read takes the encoder's outputs in the order of tools/train/data.py: the levels, the kinds and the flags.
func read(in classify.Input) *reading {
	vocabulary, network := loadEncoder()
	tokens := vocabulary.Read(in)
	logits := network.Logits(tokens)
	levels, kindLogits, flags := logits[:model.Classes], logits[model.Classes:][:len(kinds)], logits[model.Classes+len(kinds):]
	flag := func(i int) float64 { return 1 / (1 + math.Exp(-flags[i])) }

	r := &reading{Turn: feature.Read(in), approves: flag(0), continues: flag(1), vague: flag(2), irreversible: flag(3)}
	onlySigns := len(r.Prompt) == 0 && strings.ContainsFunc(in.Prompt, isSign)
	// Made-up names are common in code, so a prompt that names some work is no gibberish.
	gibberish := len(r.Prompt) > 0 && flag(4) > 0.5 && !r.Prompt.Concepts().Has(feature.Work)
	r.unfamiliar = onlySigns || gibberish || tokens.Unknown() > 0.5

	r.features = r.Features(tokens.IDs[:tokens.Prompt])
	if r.Prompt.Foreign() {
		r.features = append(r.features, feature.Feature{Index: feature.Size - 2, Value: 1})
	}
	r.features = append(r.features, feature.Feature{Index: feature.Size - 1, Value: 1})
	for k, logit := range levels {
		r.features = append(r.features, feature.Feature{Index: uint32(feature.EncoderStart + k), Value: float32(logit * logitScale)})
	}
	// The shipped weights ignore the kinds. With them, tuning can learn what a user wants for a kind of work in any wording.
	copy(r.kinds[:], kindLogits)
	model.Softmax(r.kinds[:])
	for k, share := range r.kinds {
		r.features = append(r.features, feature.Feature{Index: uint32(feature.EncoderStart + model.Classes + k), Value: float32(share)})
	}
	return r
}

// Features returns the vector that a model scores, and whether the prompt is one that can be judged.
func Features(in classify.Input) (features []feature.Feature, familiar bool) {
	r := read(in)
	return r.features, len(r.Prompt) > 0 && !r.unfamiliar
}

func isSign(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }
