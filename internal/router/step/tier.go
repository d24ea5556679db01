package step

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// standardTiers are the providers' words for the service that list prices are for.
	standardTiers = []string{"standard", "default", "auto", "on_demand", "unspecified", "traffic_type_unspecified"}
	tierShape     = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,31}$`)
)

// OnTier returns the usage under the first of a provider's words that names a tier other than the standard one.
// Usage with no tokens stays zero, which stands for unknown.
func (u Usage) OnTier(words ...string) Usage {
	if u.Tier = ""; u == (Usage{}) {
		return u
	}
	for _, word := range words {
		// Vertex AI says ON_DEMAND_FLEX for flex.
		word = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(word)), "on_demand_")
		if word != "" && !slices.Contains(standardTiers, word) && tierShape.MatchString(word) {
			u.Tier = word
			break
		}
	}
	return u
}
