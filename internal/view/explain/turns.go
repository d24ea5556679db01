package explain

import (
	"cmp"
	"fmt"
)

// Turns counts what became of some turns, under the headings of record.Counts.
type Turns struct{ Raised, Lowered, Held, WantedHigher, WantedLower int }

// Changes says how many went out below and above the client's level, such as "2 lowered, 1 raised".
func (t Turns) Changes() string {
	return cmp.Or(joinWith(", ", unlessZero("%d lowered", t.Lowered), unlessZero("%d raised", t.Raised)), "none lowered or raised")
}

// Missed has a sentence for each kind of pick that did not go out.
func (t Turns) Missed() string {
	var shadow string
	if picks := joinWith(" and ", unlessZero("lowered %d", t.WantedLower), unlessZero("raised %d", t.WantedHigher)); picks != "" {
		shadow = fmt.Sprintf("Shadow mode only logs its picks: it would have %s.", picks)
	}
	return Join(unlessZero("In %d of them a wanted level was not sent: `effort log` says why.", t.Held), shadow)
}

func unlessZero(format string, n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(format, n)
}
