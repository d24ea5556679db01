package report

import (
	"testing"
	"time"
)

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 12, 25, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]time.Duration{
		"90m": 90 * time.Minute, " 2 H ": 2 * time.Hour, "7d": 7 * day, "2w": 14 * day,
		"2026-12-25": 12 * time.Hour, "2026-12-25 11:30": 30 * time.Minute, "2026-12-25t10:00:00z": time.Hour,
	} {
		if got, err := ParseSince(text, now); err != nil || now.Sub(got) != want {
			t.Errorf("ParseSince(%q) = %v, %v; want %v before now", text, got, err, want)
		}
	}
	for _, text := range []string{"7", "-2h", "soon", "2026-13-01", "99999999999999999999d"} {
		if got, err := ParseSince(text, now); err == nil {
			t.Errorf("ParseSince(%q) = %v, want an error", text, got)
		}
	}
}
