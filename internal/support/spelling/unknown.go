package spelling

import "fmt"

// Unknown returns the error for a name that is not one of its kind. It lists them all, after the nearest.
func Unknown(kind, typed string, names []string) error {
	if nearest, found := Nearest(typed, names); found {
		return fmt.Errorf("unknown %s %.80q: did you mean %q? Use %s", kind, typed, nearest, Or(names))
	}
	return fmt.Errorf("unknown %s %.80q: use %s", kind, typed, Or(names))
}
