package encoder

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"effort/internal/classify"
	"effort/internal/classify/embedded/feature"
)

// The tokens that stand for no text are a vocabulary's first lines.
const (
	opening = iota
	separator
	unknown
	marks
)

const (
	// A long prompt is read at its two ends.
	promptHead, promptTail = 72, 24
	// The exchange before a prompt fills the input up to usualTokens, so the shorter prompt gets more of it.
	usualTokens, leastContext = 56, 14
	// MaxTokens is the longest input.
	MaxTokens = promptHead + promptTail + leastContext + 4

	// readBytes is enough text for the tokens that are kept, in any script.
	readBytes    = 2000
	wordStart    = "▁"
	longestPiece = 16 // in letters
	unknownScore = -30
)

// Vocabulary splits text into the base model's pieces, as SentencePiece's unigram model does.
type Vocabulary map[string]piece

type piece struct {
	id    int32
	score float32
}

// ParseVocabulary reads lines of a piece, a tab and its log probability.
func ParseVocabulary(text string) Vocabulary {
	v := make(Vocabulary, strings.Count(text, "\n"))
	var id int32
	for line := range strings.Lines(text) {
		name, number, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if score, _ := strconv.ParseFloat(number, 32); id >= marks {
			v[name] = piece{id, float32(score)}
		}
		id++
	}
	return v
}

// Tokens is a turn as the encoder reads it: the prompt, the end of the previous answer, and the start of the previous prompt.
type Tokens struct {
	IDs []int32 `json:"ids"`
	// Prompt is how many of them are the prompt's, its two marks included.
	Prompt int `json:"prompt"`
}

// Read takes bounded time, whatever the input's size.
func (v Vocabulary) Read(in classify.Input) Tokens {
	prompt, answer, earlier := v.split(in.Prompt), v.split(in.PreviousAnswer), v.split(in.PreviousPrompt)
	if len(prompt) > promptHead+promptTail {
		prompt = slices.Delete(prompt, promptHead, len(prompt)-promptTail)
	}
	room := max(leastContext, usualTokens-len(prompt))
	earlier = earlier[:min(len(earlier), max(room/4, room-len(answer)))]
	answer = answer[max(0, len(answer)-(room-len(earlier))):]
	end := []int32{separator}
	return Tokens{slices.Concat([]int32{opening}, prompt, end, answer, end, earlier, end), len(prompt) + 2}
}

// Unknown is the share of the prompt that is in a script which the vocabulary lacks.
func (t Tokens) Unknown() float64 {
	count := 0
	for _, id := range t.IDs[:t.Prompt] {
		if id == unknown {
			count++
		}
	}
	return float64(count) / float64(max(1, t.Prompt-2))
}

func (v Vocabulary) split(text string) (ids []int32) {
	// The second pass folds the capitals that compatibility forms can turn into.
	text = strings.ToLower(norm.NFKC.String(strings.ToValidUTF8(feature.Normalise(text, readBytes), "")))
	for word := range strings.FieldsSeq(text) {
		ids = append(ids, v.splitWord(wordStart+word)...)
	}
	return ids
}

// splitWord finds the likeliest pieces.
func (v Vocabulary) splitWord(word string) (ids []int32) {
	type path struct {
		piece
		from int
	}
	best := make([]path, len(word)+1)
	for i := range best[1:] {
		best[i+1].score = -math.MaxFloat32
	}
	for start := range word {
		for end, letters := start, 0; end < len(word) && letters < longestPiece; letters++ {
			_, size := utf8.DecodeRuneInString(word[end:])
			end += size
			p, known := v[word[start:end]]
			if !known && letters > 0 {
				continue
			} else if !known {
				p = piece{unknown, unknownScore}
			}
			if p.score += best[start].score; p.score > best[end].score {
				best[end] = path{p, start}
			}
		}
	}
	for end := len(word); end > 0; end = best[end].from {
		ids = append(ids, best[end].id)
	}
	slices.Reverse(ids)
	return ids
}
