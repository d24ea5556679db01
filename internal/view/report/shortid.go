package report

import (
	"regexp"
	"strings"
)

const shortLength = 8

// Clients shorten a random UUID to its start. Most other ids, such as Codex's UUIDv7,
// start with the time or a fixed tag, and differ at the end.
var randomUUID = regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4`)

// shortIDs gives each conversation a short id that no other one starts or ends with.
type shortIDs struct {
	byID map[string]idEnds
	// uses counts the ids that start or end with a piece.
	uses map[string]int
}

// idEnds holds the two ends of an id, the one likelier to be unique first.
type idEnds [2]string

func newShortIDs() shortIDs { return shortIDs{byID: map[string]idEnds{}, uses: map[string]int{}} }

// typed is an id as a user would copy it from the screen, without regard to letter case.
func typed(id string) string { return strings.ToLower(strings.TrimSpace(Clean(id))) }

func (s shortIDs) add(id string) idEnds {
	if ends, known := s.byID[id]; known {
		return ends
	}
	runes := []rune(typed(id))
	length := min(shortLength, len(runes))
	head, tail := string(runes[:length]), string(runes[len(runes)-length:])
	if s.uses[head]++; tail != head {
		s.uses[tail]++
	}
	s.byID[id] = idEnds{tail, head}
	if randomUUID.MatchString(id) {
		s.byID[id] = idEnds{head, tail}
	}
	return s.byID[id]
}

func (s shortIDs) of(id string) string {
	ends := s.add(id)
	for _, end := range ends {
		// An id that is nearly as short stays whole, and a leading dash would read as a flag.
		if len(id) > 2*shortLength && s.uses[end] == 1 && end == strings.Trim(end, "- ") {
			return end
		}
	}
	return Clean(id)
}
