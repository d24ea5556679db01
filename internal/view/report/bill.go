package report

import (
	"fmt"
	"strings"

	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// BillNotice says what enforce mode will do to the bill.
type BillNotice struct {
	Text string
	// MayCostMore says that turns can go above the user's level.
	MayCostMore bool
}

var goalRules = map[policy.Goal]string{
	policy.Save:     "it lowers easy turns and never goes above your usual level",
	policy.Balanced: "it lowers easy turns and raises hard ones by one level, as far as high",
	policy.Quality:  "it raises hard turns as far as xhigh and never goes below your usual level",
}

// ExplainBill words what the settings do for a user at the usual level, which may be Unset.
func ExplainBill(settings policy.Settings, usual level.Level, configPath string) BillNotice {
	rule := goalRules[settings.Goal]
	if settings.Floor != level.Unset || settings.Ceiling != level.Unset {
		rule = "your own floor or ceiling changes its range"
	}
	lines := []string{fmt.Sprintf("enforce mode is on, with the goal %s: %s.", settings.Goal, rule)}

	// The lowest level is the one with the most room above it.
	from := usual.Or(level.Low)
	mayCostMore := from >= level.Low && settings.Band(from).Ceiling > from
	if usual != level.Unset {
		lines = append(lines, atUsualLevel(settings.Band(usual), usual))
	}
	switch settings.Goal {
	case policy.Save:
		lines = append(lines, "The goal balanced also raises hard turns, and so costs more at medium or low.")
	case policy.Quality:
		lines = append(lines, "Below xhigh that costs more, as the goal balanced does at medium or low.")
	default:
		lines = append(lines,
			"At medium or low, balanced costs more: estimates reach a third more at medium, and over double at low.",
			"At high or xhigh it only lowers, which at xhigh may halve the bill (also an estimate).")
	}
	if settings.Goal != policy.Save {
		lines = append(lines, fmt.Sprintf(`To only ever lower, use --goal save, or put goal = "save" in %s.`, configPath))
	}
	return BillNotice{Text: strings.Join(lines, "\n  "), MayCostMore: mayCostMore}
}

func atUsualLevel(band policy.Band, usual level.Level) string {
	switch {
	case usual == level.Max:
		return "Your level is max, which counts as set by hand: turns stay there."
	case usual < level.Low:
		return fmt.Sprintf("Your level is %s, which is never changed.", usual)
	case band.Ceiling > usual:
		return fmt.Sprintf("Your level is %s, so turns will run at %s: expect a higher bill.", usual, band)
	case band.Floor < usual:
		return fmt.Sprintf("Your level is %s, so turns will run at %s: none goes higher than today.", usual, band)
	default:
		return fmt.Sprintf("Your level is %s, so turns will stay there.", usual)
	}
}
