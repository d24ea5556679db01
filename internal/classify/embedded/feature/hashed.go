package feature

import "math"

// hashed adds a feature once, in a range whose size is a power of two.
func (b *builder) hashed(start, end uint32, hash uint64) {
	index := start + uint32(hash>>16)&(end-start-1)
	if !b.seen[index] {
		b.seen[index] = true
		b.features = append(b.features, Feature{Index: index})
	}
}

// scale gives the features added since from a Euclidean length of about norm, so that length alone adds no weight.
func (b *builder) scale(from int, norm float32) {
	group := b.features[from:]
	value := norm / float32(math.Sqrt(float64(len(group)+2)))
	for i := range group {
		group[i].Value = value
	}
}

func (b *builder) words(text Text) {
	defer b.scale(len(b.features), 1)
	var previous uint64
	for _, word := range text {
		if word.opensSentence {
			previous = 1
		}
		b.hashed(WordsStart, LettersStart, join(0, word.stem))
		b.hashed(WordsStart, LettersStart, join(previous, word.stem))
		previous = word.stem
	}
}

// letters adds every run of four bytes in a word, which lets misspelt and related words share evidence.
func (b *builder) letters(text Text) {
	defer b.scale(len(b.features), 1)
	for _, word := range text {
		window := uint32(' ')
		for i := range len(word.Text) {
			if window = window<<8 | uint32(word.Text[i]); i >= 2 {
				b.hashed(LettersStart, ContextStart, join(2, uint64(window)))
			}
		}
		b.hashed(LettersStart, ContextStart, join(2, uint64(window<<8|' ')))
	}
}

func (b *builder) context(t *Turn, brevity float32) {
	for salt, text := range [...]Text{t.PreviousAnswer, t.PreviousPrompt, t.Prompt.head(8)} {
		from := len(b.features)
		for _, word := range text {
			b.hashed(ContextStart, PiecesStart, join(uint64(salt), word.stem))
		}
		b.scale(from, brevity)
	}
}

// pieces does for every language what words does for English.
func (b *builder) pieces(ids []int32) {
	defer b.scale(len(b.features), 1)
	for i, id := range ids {
		b.hashed(PiecesStart, EncoderStart, join(0, uint64(id)))
		if i > 0 {
			b.hashed(PiecesStart, EncoderStart, join(uint64(ids[i-1])+1, uint64(id)))
		}
	}
}
