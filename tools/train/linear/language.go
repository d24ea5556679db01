package linear

import (
	_ "embed"
	"math"

	"effort/internal/classify"
	"effort/internal/classify/embedded/feature"
	"effort/internal/classify/embedded/model"
)

//go:embed examples/foreign.txt
var foreignPrompts string

// commonTexts is how many texts must hold a word for its misspellings to count as English.
const commonTexts = 10

// wordCounts says in how many texts each word of prose stands.
type wordCounts struct {
	texts map[string]float64
	total float64
}

func (c *wordCounts) add(text feature.Text) {
	seen := map[string]bool{}
	for _, word := range text {
		if word.Prose && !seen[word.Text] {
			seen[word.Text] = true
			c.texts[word.Text]++
			c.total++
		}
	}
}

// spelling returns the log probability of each letter after two others.
// It backs off to one letter, and gives a share to chance, which is what gibberish looks like.
func (c *wordCounts) spelling(chance float64) *[model.Triples]float64 {
	const letters, pairs, backoff = model.Letters, model.Letters * model.Letters, 8
	var triples [model.Triples]float64
	var afterTwo, pair [pairs]float64
	var afterOne [letters]float64
	for word := range c.texts {
		for t := range model.TriplesOf(word) {
			triples[t]++
			afterTwo[t/letters]++
			pair[t%pairs]++
			afterOne[t%pairs/letters]++
		}
	}
	for t, n := range &triples {
		short := (pair[t%pairs] + 0.5) / (afterOne[t%pairs/letters] + 0.5*letters)
		long := (n + backoff*short) / (afterTwo[t/letters] + backoff)
		triples[t] = math.Log((1-chance)*long + chance/letters)
	}
	return &triples
}

// fitLanguage compares the samples' English with the foreign examples, as naive Bayes does.
func fitLanguage(samples []*Sample) model.Language {
	english, foreign := wordCounts{texts: map[string]float64{}}, wordCounts{texts: map[string]float64{}}
	for _, s := range samples {
		english.add(s.turn.Prompt)
		english.add(s.turn.PreviousAnswer)
	}
	for _, line := range contentLines(foreignPrompts) {
		foreign.add(feature.Read(classify.Input{Prompt: line}).Prompt)
	}

	odds, englishSpelling := foreign.spelling(0.2), english.spelling(0.01)
	for t := range odds {
		odds[t] -= englishSpelling[t]
	}
	words := map[uint32]float64{}
	note := func(word string) {
		// An unseen word is likelier in the small foreign sample than in the large English one, and likelier if short.
		unseen := 0.02
		if len(word) <= 3 {
			unseen = 0.2
		}
		ratio := (foreign.texts[word] + unseen) / foreign.total / ((english.texts[word] + 0.5) / english.total)
		key := model.WordKey(word)
		if other, taken := words[key]; !taken || math.Log(ratio) < other {
			words[key] = math.Log(ratio)
		}
	}
	for word, texts := range english.texts {
		if texts >= minTexts {
			note(word)
		}
		if texts >= commonTexts {
			words[model.SlipKey(word)] = 0
		}
	}
	for word := range foreign.texts {
		note(word)
	}
	return model.EncodeLanguage(odds, words)
}
