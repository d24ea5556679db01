package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ago says roughly how long before now a time was.
func ago(t, now time.Time) string {
	if now.Sub(t) < time.Minute {
		return "just now"
	}
	return span(now.Sub(t)) + " ago"
}

func span(d time.Duration) string {
	switch {
	case d < 2*time.Hour:
		return count(max(1, int(d/time.Minute)), "minute")
	case d < 2*day:
		return count(int(d/time.Hour), "hour")
	default:
		return count(int(d/day), "day")
	}
}

var daysOrWeeks = regexp.MustCompile(`^(\d{1,5})([dw])$`)

// ParseSince reads the start of a period: an age such as 90m, 2h, 7d or 4w, a date in the zone of now,
// or an RFC 3339 time. Empty text gives the zero time.
func ParseSince(text string, now time.Time) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	age := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if match := daysOrWeeks.FindStringSubmatch(age); match != nil {
		days, _ := strconv.Atoi(match[1])
		if match[2] == "w" {
			days *= 7
		}
		return now.AddDate(0, 0, -days), nil
	}
	if d, err := time.ParseDuration(age); err == nil && d >= 0 {
		return now.Add(-d), nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime, time.RFC3339} {
		if t, err := time.ParseInLocation(layout, strings.ToUpper(text), now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("cannot read %.40q as a time: use an age such as 90m, 2h or 7d, or a date such as %s", text, now.Format(time.DateOnly))
}
