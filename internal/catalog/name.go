package catalog

import "strings"

// fold drops letter case, and the mark that Claude Code puts on a model with a larger context window.
func fold(id string) string {
	return strings.TrimSuffix(strings.ToLower(strings.TrimSpace(id)), "[1m]")
}

// canonical strips what hosts and clients add to a model's name. It removes only what it recognises,
// so that an unknown model never passes for a known one with a shorter name.
func canonical(id string) (name string, onBedrock bool) {
	name = fold(id)
	// Gemini's "models/", a gateway's "anthropic/", a Vertex resource name, a Bedrock ARN.
	name = name[strings.LastIndexByte(name, '/')+1:]
	// Bedrock: "us.anthropic.claude-opus-4-5-20251101-v1:0".
	if region, rest, found := strings.Cut(name, "anthropic."); found && (region == "" || strings.HasSuffix(region, ".")) {
		name, onBedrock = trimShape(trimShape(rest, ":0"), "-v0"), true
	}
	// Vertex: "claude-opus-4-5@20251101".
	name, _, _ = strings.Cut(name, "@")
	name = trimShape(trimShape(name, "-00000000"), "-0000-00-00")
	// Some gateways write "claude-opus-5.5".
	if strings.HasPrefix(name, "claude-") {
		name = strings.ReplaceAll(name, ".", "-")
	}
	return name, onBedrock
}

// trimShape removes a suffix of the given shape, in which 0 stands for any digit.
func trimShape(name, shape string) string {
	start := len(name) - len(shape)
	if start < 0 {
		return name
	}
	for i := range len(shape) {
		got := name[start+i]
		if '0' <= got && got <= '9' {
			got = '0'
		}
		if got != shape[i] {
			return name
		}
	}
	return name[:start]
}
