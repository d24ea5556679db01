package report

import (
	"fmt"

	"effort/internal/router/level"
	"effort/internal/router/policy"
)

// BillNotice says what enforce mode will do to the bill.
type BillNotice struct {
	Text string
	// MayCostMore says that turns can go above the user's level.
	MayCostMore bool
}

// BillNote names the store's note that the notice for a goal has been shown, wherever that was.
func BillNote(goal policy.Goal) string { return "bill-notice/" + string(goal) }

// ExplainBill words what the settings do for a user at the usual level, which may be Unset.
func ExplainBill(settings policy.Settings, usual level.Level) BillNotice {
	// The lowest level is the one with the most room above it.
	from := usual.Or(level.Low)
	band := settings.Band(from)
	var text string
	switch {
	case from == level.Max || from < level.Low:
		return BillNotice{Text: fmt.Sprintf("your bill stays as it is: the router leaves your level of %s alone.", usual)}
	case band.Ceiling <= from && usual == level.Unset:
		return BillNotice{Text: "easy turns may now run below your usual level, and no pick goes above it."}
	case band.Ceiling <= from && band.Floor < from:
		return BillNotice{Text: fmt.Sprintf("easy turns may now run as low as %s, and no pick goes above your usual %s.", band.Floor, usual)}
	case band.Ceiling <= from:
		return BillNotice{Text: fmt.Sprintf("your bill stays as it is: these settings allow no pick but your usual %s.", usual)}
	case usual == level.Unset:
		highest := settings.Band(level.High).Ceiling
		text = fmt.Sprintf("expect a higher bill if your usual level is below %s: the router raises hard turns.", highest)
	default:
		text = fmt.Sprintf("expect a higher bill: turns now run at %s, where your usual level is %s.", band, usual)
	}
	if settings.Floor != level.Unset || settings.Ceiling != level.Unset {
		text += " To only ever lower, remove your floor and ceiling, and use `effort goal save`."
	} else {
		text += " To only ever lower, use `effort goal save`, or --goal save for one run."
	}
	return BillNotice{Text: text, MayCostMore: true}
}
