package catalog

import (
	"regexp"
	"strings"
)

// fold drops letter case, and the mark that Claude Code puts on a model with a larger context window.
func fold(id string) string {
	return strings.TrimSuffix(strings.ToLower(strings.TrimSpace(id)), "[1m]")
}

// name is a model's name, apart from what hosts and clients add to it.
type name struct {
	model     string
	onBedrock bool
	region    string
}

var (
	// "us.anthropic.claude-opus-4-5-20251101-v1:0", "openai.gpt-oss-120b-1:0".
	bedrockName = regexp.MustCompile(`^(?:([a-z-]+)\.)?[a-z]+\.([a-z].*?)(?:-v\d|-v?\d:\d)?$`)
	// Ollama's "gpt-oss:20b" and "gpt-oss:120b-cloud".
	sizeTag = regexp.MustCompile(`^[\d.]+b(?:-a[\d.]+b)?`)
	// A snapshot's date, or how the weights are stored.
	packaging = regexp.MustCompile(`(?:-\d{8}|-\d{4}-\d\d-\d\d|-gguf|(?:-ud)?-i?q\d\w*|-mxfp4|-fp8|-b?f16|-awq)+$`)
)

// parseName removes only what it recognises, so that an unknown model never passes for a known one with a shorter name.
func parseName(id string) (n name) {
	model := fold(id)
	// Gemini's "models/", a gateway's "z-ai/", a Vertex resource name, a Bedrock ARN, a path to a file of weights.
	model = strings.TrimSuffix(model[strings.LastIndexAny(model, `/\`)+1:], ".gguf")
	if match := bedrockName.FindStringSubmatch(model); match != nil {
		model, n.region, n.onBedrock = match[2], match[1], true
	}
	// Vertex: "claude-opus-4-5@20251101".
	model, _, _ = strings.Cut(model, "@")
	// Any tag but a size names a way to serve the same model, as OpenRouter's ":nitro" does.
	model, tag, _ := strings.Cut(model, ":")
	if size := sizeTag.FindString(tag); size != "" {
		model += "-" + size
	}
	n.model = packaging.ReplaceAllString(model, "")
	// Some gateways write "claude-opus-5.5".
	if brandOf(n.model) == "claude" {
		n.model = strings.ReplaceAll(n.model, ".", "-")
	}
	return n
}

// brandOf returns the letters that a model's name starts with, such as "gpt" or "qwen".
func brandOf(model string) string {
	rest := strings.TrimLeftFunc(model, func(r rune) bool { return 'a' <= r && r <= 'z' })
	return model[:len(model)-len(rest)]
}
