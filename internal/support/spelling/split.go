package spelling

import "regexp"

// A colon behind a quote belongs to some JSON that the fix shows.
var causeAndFix = regexp.MustCompile(`(?s)^(.*[^"]): (.*)$`)

// Split divides a message of the usual form, "what is wrong: what to do". One of another form has no fix.
func Split(message string) (cause, fix string) {
	if parts := causeAndFix.FindStringSubmatch(message); parts != nil {
		return parts[1], parts[2]
	}
	return message, ""
}
