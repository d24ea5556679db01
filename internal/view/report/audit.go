package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"effort/internal/measure/advice"
	"effort/internal/measure/audit"
	"effort/internal/support/spelling"
)

const (
	auditLines   = 30
	actionsShown = 3
	month        = 30 * day
)

// AuditView is what an audit's text needs besides the audit.
type AuditView struct {
	// Searched are the paths that were looked in, and Clients the titles of those whose logs can be read.
	Searched, Clients []string
	Now               time.Time
	// Details adds every action and the tables. Without it the text fits one screen of 80 columns.
	Details bool
}

// AuditText shows an audit, with its answer first.
func AuditText(a audit.Audit, view AuditView) string {
	var page auditPage
	if a.Totals.Requests == 0 {
		page.nothingFound(a, view)
		page.paragraphs(gaps(a.Read))
		return page.String()
	}
	if view.Details {
		page.answer(a, len(a.Actions), true)
		if taken := alreadyTaken(a); taken != "" {
			page.paragraph(taken)
		}
		page.paragraphs(closing(a, view.Now))
		page.details(a, view.Now)
		return page.String()
	}

	last := closing(a, view.Now)
	warnings := slices.Concat(priceNotes(a), gaps(a.Read))
	shortest := slices.Clone(last)
	if last[0] += " See more with --details."; len(warnings) == 0 {
		shortest = last
	} else {
		shortest[0] += " Some logs or prices are missing: see --details."
	}
	if page.answer(a, actionsShown, true); !page.fits(shortest) {
		page.Reset()
		page.answer(a, actionsShown, false)
	}
	// What the figures leave out comes before what is merely worth knowing.
	if page.fits(slices.Concat(warnings, last)) {
		last = slices.Concat(warnings, last)
	} else {
		last = shortest
	}
	for _, note := range []string{alreadyTaken(a), lastUsedUp(a, view.Now), largestProject(a)} {
		if note != "" && page.fits(append([]string{note}, last...)) {
			page.paragraph(note)
		}
	}
	page.paragraphs(last)
	return page.String()
}

// closing says what the figures rest on, and then what to do.
func closing(a audit.Audit, now time.Time) []string {
	if len(a.Actions) == 0 {
		return []string{basis(a, now)}
	}
	return []string{basis(a, now), "`effort setup` shows each change and asks first. `effort uninstall` undoes it."}
}

func (p *auditPage) nothingFound(a audit.Audit, view AuditView) {
	if a.Filtered > 0 {
		p.paragraph(fmt.Sprintf("The filters leave out every one of %s. Widen or drop --since, --project and --client.", count(a.Filtered, "request")))
		return
	}
	p.paragraph("No model requests found. Looked in:")
	for _, path := range view.Searched {
		p.WriteString("  " + Clean(path) + "\n")
	}
	p.paragraph("Work with " + spelling.Or(view.Clients) + " for a while and audit again, or name their logs:")
	p.WriteString("  effort audit PATH...\n")
}

// auditAnswer leads in to the first few actions.
func auditAnswer(a audit.Audit, shown int) string {
	spend := SpendText(a.MonthlyUSD) + " "
	switch {
	case a.MonthlyUSD == 0:
		return a.Recommendation.Reason
	case shown == 0:
		return spend + a.Recommendation.Reason
	case a.Together == nil:
		return spend + "One change would lower that."
	case shown < len(a.Actions):
		return fmt.Sprintf("%sThese changes and %d more in --details would together save %s.", spend, len(a.Actions)-shown, SavingText(*a.Together))
	default:
		return fmt.Sprintf("%sThese changes overlap, and would together save %s.", spend, SavingText(*a.Together))
	}
}

func (p *auditPage) answer(a audit.Audit, mostActions int, withWhy bool) {
	shown := a.Actions[:min(len(a.Actions), mostActions)]
	p.paragraph(auditAnswer(a, len(shown)))
	for i, action := range shown {
		p.WriteString("\n")
		p.indented(fmt.Sprintf("%d. ", i+1), fmt.Sprintf("%s: saves %s", action.Title, SavingText(action.Saving)))
		if withWhy {
			p.indented("   ", action.Why)
		}
		p.indented("   ", RiskText(action.Risk))
		p.command(action.Command, action.Clients, len(a.Clients))
	}
	if raise := a.Raise; raise != nil {
		p.WriteString("\n")
		p.paragraph(raiseText(*raise))
		p.command(raise.Command, raise.Clients, len(a.Clients))
	}
	p.WriteString("\n")
}

// SpendText says what a month costs.
func SpendText(monthlyUSD float64) string {
	return fmt.Sprintf("You spend about %s a month at list prices.", roughDollars(monthlyUSD))
}

// RiskText labels an action's risk.
func RiskText(risk string) string { return "Risk to quality: " + lowerFirst(risk) }

// SavingText gives a saving in dollars a month and as a share of the bill.
func SavingText(s advice.Saving) string {
	percent := func(value float64) string { return fmt.Sprintf("%.0f", value) }
	return fmt.Sprintf("%s a month (%s%%)", between(s.MonthlyUSD, estimatedDollars(s.MonthlyUSD), "-"), between(s.Percent, percent, "-"))
}

func raiseText(r advice.Raise) string {
	dollars := estimatedDollars(r.MonthlyUSD)
	signed := func(amount float64) string {
		if amount < 0 {
			return "-" + dollars(-amount)
		}
		return "+" + dollars(amount)
	}
	return fmt.Sprintf("If you want better answers: run hard turns (%.0f%% of those at low or medium) one level higher, and easy ones as low as will do. "+
		"On benchmarks that solves %s more of 100 hard tasks. Your bill would change by %s a month (%s).",
		r.HardTurnsPercent, between(r.SuccessPoints, func(points float64) string { return fmt.Sprintf("%.0f", max(0, points)) }, " to "),
		between(r.MonthlyUSD, signed, " to "), signedRange(r.CostPercent, 0, "%"))
}

// estimatedDollars writes a range's ends alike, to two digits at most, which is all that an estimate has.
func estimatedDollars(r advice.Range) func(float64) string {
	return func(amount float64) string {
		switch {
		case amount >= 100:
			unit := math.Pow(10, math.Floor(math.Log10(amount))-1)
			return roughDollars(math.Round(amount/unit) * unit)
		case max(-r.Low, r.High) >= 5:
			return fmt.Sprintf("$%.0f", amount)
		default:
			return roughDollars(amount)
		}
	}
}

// basis says what the estimates rest on.
func basis(a audit.Audit, now time.Time) string {
	read := fmt.Sprintf("%s over %s", count(a.Totals.Requests, "request"), count(a.Days, "day"))
	if !a.To.IsZero() && now.Sub(a.To) > month {
		read += " up to " + a.To.In(now.Location()).Format(time.DateOnly)
	}
	text := "Read " + read + "."
	if a.MonthlyUSD > 0 {
		models := "your current models"
		if len(a.PricedOn) == 1 {
			models = shorten(a.PricedOn[0], 26)
		}
		text = fmt.Sprintf("These are estimates, from replaying %s on %s.", read, models)
	}
	if a.Sample != nil {
		text += fmt.Sprintf(" Which turns are easy comes from a sample, %s of %s.", number(a.Sample.Turns), count(a.Sample.AllTurns, "turn"))
	}
	var assumed []string
	for _, action := range a.Actions {
		if action.AssumedLevel {
			assumed = append(assumed, action.Clients...)
		}
	}
	if a.Raise != nil && a.Raise.AssumedLevel {
		assumed = append(assumed, a.Raise.Clients...)
	}
	if len(assumed) > 0 || len(a.Actions) == 0 && 2*a.AssumedLevels > a.Totals.Requests && a.MonthlyUSD > 0 {
		text += " Where a log has no level, the agent's default is assumed."
	}
	return text
}

func alreadyTaken(a audit.Audit) string {
	if len(a.Taken) == 0 {
		return ""
	}
	var titles []string
	for _, action := range a.Taken {
		titles = append(titles, lowerFirst(action.Title))
	}
	return "Already set up, so your spend should fall: " + strings.Join(titles, "; ") + "."
}

func largestProject(a audit.Audit) string {
	if len(a.Projects) < 2 || a.Totals.Cost == 0 {
		return ""
	}
	var subagents audit.Spend
	for _, kind := range a.Subagents {
		subagents = subagents.Plus(kind)
	}
	text := fmt.Sprintf("Your costliest project is %s, with %.0f%% of the spend.", folderName(a.Projects[0].Name), 100*a.Projects[0].Cost/a.Totals.Cost)
	if share := 100 * subagents.Cost / a.Totals.Cost; share >= 1 {
		text += fmt.Sprintf(" Subagents take %.0f%%.", share)
	}
	return text
}

func lastUsedUp(a audit.Audit, now time.Time) string {
	if len(a.UsedUp) == 0 || now.Sub(a.UsedUp[0].ResetsAt) > month {
		return ""
	}
	last := a.UsedUp[0]
	most := last.Conversations[0]
	return fmt.Sprintf("You last used up a limit in %s (%s, reset %s). One conversation in %s was %.0f%% of the use logged in it.",
		last.Client, limitName(last.Window), clock(last.ResetsAt, now), folderName(most.Project), most.Percent)
}

// folderName is the end of a folder's path, whichever system wrote it.
func folderName(dir string) string {
	const width = 22
	parts := strings.FieldsFunc(dir, func(r rune) bool { return r == '/' || r == '\\' })
	name := []rune(strings.Join(parts[max(0, len(parts)-2):], "/"))
	switch {
	case len(name) == 0:
		return "-"
	case len(name) > width:
		return "…" + string(name[len(name)-width+1:])
	default:
		return string(name)
	}
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }
