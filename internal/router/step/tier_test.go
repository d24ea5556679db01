package step

import "testing"

func TestATierIsOnePlainWordOrNone(t *testing.T) {
	for word, want := range map[string]string{
		"fast": "fast", "Priority": "priority", "ON_DEMAND_FLEX": "flex", "ON_DEMAND": "", "standard": "", "auto": "", "\x1b[2J": "",
	} {
		if got := (Usage{Input: 1}).OnTier("default", word).Tier; got != want {
			t.Errorf("%q gives %q, want %q", word, got, want)
		}
	}
}
