// Package spelling phrases the reply to a mistyped name.
package spelling

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the name that was most likely meant, if any is close.
func Nearest(typed string, names []string) (nearest string, found bool) {
	const longestName, shortestPart = 64, 3
	typed = strings.ToLower(typed)
	if len(typed) > longestName {
		return "", false
	}
	best := min(1+len(typed)/4, 3) + 1
	for _, name := range names {
		if distance := levenshtein.ComputeDistance(typed, strings.ToLower(name)); distance < best {
			nearest, best = name, distance
		}
	}
	for _, name := range names {
		if nearest == "" && len(typed) >= shortestPart && strings.Contains(strings.ToLower(name), typed) {
			nearest = name
		}
	}
	return nearest, nearest != ""
}

// Instead returns the next step after an unknown name: the nearest one, or else all of them.
func Instead(typed string, names []string) string {
	if nearest, found := Nearest(typed, names); found {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use " + Or(names)
}

// Unknown returns the error for a name that is not one of its kind. It lists them all, after the nearest.
func Unknown(kind, typed string, names []string) error {
	if nearest, found := Nearest(typed, names); found {
		return fmt.Errorf("unknown %s %.80q: did you mean %q? Use %s", kind, typed, nearest, Or(names))
	}
	return fmt.Errorf("unknown %s %.80q: use %s", kind, typed, Or(names))
}

// Or lists names as "a, b or c".
func Or(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
