package catalog

import (
	"fmt"
	"testing"
	"time"
)

func sourceDated(date time.Time, now time.Time) (Update, error) {
	return ParseModelsDev(fmt.Appendf(nil, `{"anthropic":{"models":{"claude-opus-40":{"last_updated":%q}}}}`, date.Format(time.DateOnly)), now)
}

func TestASourceMayBeDatedADayAheadAndNoMore(t *testing.T) {
	now := Date().AddDate(0, 1, 0).Add(time.Hour)
	for days, taken := range map[int]bool{0: true, 1: true, 2: false, 9999: false} {
		if _, err := sourceDated(now.AddDate(0, 0, days), now); (err == nil) != taken {
			t.Errorf("%d days ahead: %v", days, err)
		}
	}
}

func TestAnUpdateSavedUnderAWrongClockBlocksNothing(t *testing.T) {
	now, wrong := Date().AddDate(0, 1, 0), Date().AddDate(50, 0, 0)
	saved, _ := sourceDated(wrong, wrong)
	source, _ := sourceDated(now, now)
	if next, merged := saved.Merge(source, now); len(merged.Changed) != 1 || !next.Date.Equal(now) || !next.Models["claude-opus-40"].Date.Equal(now) {
		t.Errorf("got %+v and %+v", next, merged)
	}
}
