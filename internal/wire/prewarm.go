package wire

// A Prewarmer is a request of an API in which a call can fill the cache and ask for no answer.
type Prewarmer interface {
	// Prewarms reports whether this is such a call. Its step is a side request.
	Prewarms() bool
	// SystemPrompt stands for what such a call shares with a conversation's first request.
	SystemPrompt() Hash
}

// ThenTexts returns the hash of h followed by content, which is a string or a list of blocks.
// Only the texts count, so a cache breakpoint may move.
func (h Hash) ThenTexts(content Value) Hash {
	if content.IsString() {
		return h.Then(Sum(content.Raw))
	}
	for _, block := range content.Elements() {
		h = h.Then(Sum(block.Get("text").Raw))
	}
	return h
}
