package responses

import "effort/internal/wire"

// Prewarms implements wire.Prewarmer.
func (r *request) Prewarms() bool {
	return string(r.fields["prompt_cache_options"].Get("prewarm").Raw) == "true"
}

// SystemPrompt implements wire.Prewarmer.
func (r *request) SystemPrompt() wire.Hash {
	hash := wire.Hash{}.ThenTexts(r.fields["instructions"])
	for _, it := range r.items[:r.systemEnd] {
		hash = hash.ThenTexts(it.content())
	}
	return hash
}
