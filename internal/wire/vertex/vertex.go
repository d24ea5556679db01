// Package vertex knows where Vertex AI serves a path, for Google's models and Anthropic's alike.
package vertex

import "regexp"

var (
	resource = regexp.MustCompile(`^/v1(?:beta1)?/(?:publishers/|projects/[^/]+/locations/([^/]+))`)
	// region admits only what can be the start of one of Google's own host names.
	region = regexp.MustCompile(`^[a-z]+-[a-z]+[0-9]+$`)
)

// Origin returns the origin for a path's location, or nothing if the path is not one of Vertex AI's.
func Origin(path string) string {
	switch match := resource.FindStringSubmatch(path); {
	case match == nil:
		return ""
	case match[1] == "us" || match[1] == "eu":
		return "https://aiplatform." + match[1] + ".rep.googleapis.com"
	case region.MatchString(match[1]):
		return "https://" + match[1] + "-aiplatform.googleapis.com"
	default:
		return "https://aiplatform.googleapis.com"
	}
}
