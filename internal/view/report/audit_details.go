package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"effort/internal/client/transcript"
	"effort/internal/measure/advice"
	"effort/internal/measure/audit"
)

// details shows what the logs cost on the models that they ran on, and what each way of setting the level would have.
func (p *auditPage) details(a audit.Audit, now time.Time) {
	p.WriteString("\n")
	p.heading(a, now)
	p.sideBySide(tokenRows(a), spendRows("LEVEL", a.Levels))
	projects := slices.Clone(a.Projects)
	for i := range projects {
		projects[i].Name = folderName(projects[i].Name)
	}
	p.sideBySide(spendRows("PROJECT", projects), spendRows("MODEL", a.Models))
	if len(a.Subagents) > 0 {
		p.sideBySide(spendRows("SUBAGENT", a.Subagents), nil)
	}
	p.sideBySide(cacheRows(a.CacheLost), nil)
	p.limits(a, now)
	p.picks(a.Picks)
	p.estimates(a)
	p.paragraphs(slices.Concat(priceNotes(a), gaps(a.Read)))
}

func (p *auditPage) heading(a audit.Audit, now time.Time) {
	var clients []string
	for _, client := range a.Clients {
		clients = append(clients, client.Name)
	}
	text := fmt.Sprintf("%s in %s (%s)", count(a.Totals.Requests, "request"), count(a.Conversations, "conversation"), strings.Join(clients, ", "))
	if !a.From.IsZero() {
		text += fmt.Sprintf(", %s to %s", a.From.In(now.Location()).Format(time.DateOnly), a.To.In(now.Location()).Format(time.DateOnly))
	}
	p.paragraph(fmt.Sprintf("%s. Cost on the models of the time: %s. Waiting for replies: %s. Dollars are list-price equivalents, not what a subscription bills.",
		text, spendCost(a.Totals), waited(a.Totals.Seconds)))
	if len(a.PricedOn) > 1 {
		p.paragraph("The advice above is priced on " + strings.Join(a.PricedOn, ", ") + ".")
	}
}

func tokenRows(a audit.Audit) [][]string {
	rows := [][]string{{"TOKENS", "COUNT", "COST", "SHARE"}}
	for _, kind := range a.Tokens {
		cost, share := "-", "-"
		if a.Totals.Cost > 0 {
			cost, share = roughDollars(kind.Cost), fmt.Sprintf("%.0f%%", 100*kind.Cost/a.Totals.Cost)
		}
		if kind.Tokens > 0 {
			rows = append(rows, []string{kind.Name, roughCount(kind.Tokens), cost, share})
		}
	}
	return rows
}

func cacheRows(losses []audit.CacheLoss) [][]string {
	rows := [][]string{{"CACHE LOST", "TIMES", "TOKENS", "COST"}}
	for _, lost := range losses {
		cost := "-"
		if lost.Cost > 0 {
			cost = roughDollars(lost.Cost)
		}
		rows = append(rows, []string{lost.Cause, number(lost.Misses), roughCount(lost.Tokens), cost})
	}
	if len(losses) == 0 {
		rows = append(rows, []string{"none"})
	}
	return rows
}

func spendRows(title string, groups []audit.Spend) [][]string {
	const mostRows, nameWidth = 6, 22
	if len(groups) > mostRows {
		rest := audit.Spend{Name: count(len(groups)-mostRows+1, "other")}
		for _, group := range groups[mostRows-1:] {
			rest = rest.Plus(group)
		}
		groups = append(slices.Clone(groups[:mostRows-1]), rest)
	}
	rows := [][]string{{title, "COST", "TIME"}}
	for _, group := range groups {
		rows = append(rows, []string{shorten(group.Name, nameWidth), spendCost(group), waited(group.Seconds)})
	}
	return rows
}

// spendCost marks a figure that leaves unpriced requests out.
func spendCost(s audit.Spend) string {
	switch s.Unpriced {
	case 0:
		return roughDollars(s.Cost)
	case s.Requests:
		return "unpriced"
	default:
		return roughDollars(s.Cost) + "+"
	}
}

func (p *auditPage) picks(picks audit.Picks) {
	p.WriteString("\n")
	if picks.Turns == 0 {
		p.paragraph("The router could judge none of these turns: it needs a typed prompt, and a level of low or above.")
		return
	}
	var wanted []string
	for _, l := range slices.Sorted(maps.Keys(picks.Wanted)) {
		wanted = append(wanted, number(picks.Wanted[l])+" "+l.String())
	}
	text := fmt.Sprintf("On %s, goal %s would have picked %s: %s lower than you ran and %s higher.",
		count(picks.Turns, "typed turn"), picks.Goal, strings.Join(wanted, ", "), number(picks.Lower), number(picks.Higher))
	if picks.Lower+picks.Higher > 0 {
		text += fmt.Sprintf(" Of those changes, %s were free, %s worth losing the cache for, and %s not made, to keep it.", number(picks.Free), number(picks.Paid), number(picks.Held))
	}
	if picks.Returns > 0 {
		text += fmt.Sprintf(" Getting back to your level would have taken %s.", count(picks.Returns, "cache rewrite"))
	}
	p.paragraph(text)
}

func (p *auditPage) estimates(a audit.Audit) {
	// A table of zeros would say that the level makes no difference.
	if !slices.ContainsFunc(a.Estimates, func(e audit.Estimate) bool { return e.Success != (advice.Range{}) }) {
		p.paragraph("Nothing can be estimated, since no request has a level that the published curves cover.")
		return
	}
	rows := [][]string{{"ESTIMATE", "COST", "SUCCESS", "REWRITES", "TOO LOW"}}
	kept := ""
	for _, estimate := range a.Estimates {
		if estimate.Name == audit.CacheKept {
			if save := a.Estimates[0]; estimate.Success == save.Success && save.Rewrites == 0 {
				continue
			}
			kept = " Cache kept: on a model where every change is free."
		}
		cost, rewrites := "unpriced", "-"
		if estimate.Cost != nil {
			cost, rewrites = signedRange(*estimate.Cost, 0, "%"), roughDollars(estimate.Rewrites)
		}
		rows = append(rows, []string{estimate.Name, cost, signedRange(estimate.Success, 1, ""), rewrites, fmt.Sprintf("%.0f%%", estimate.Below)})
	}
	p.sideBySide(rows, nil)
	p.paragraph(fmt.Sprintf("These are for the models of the time, by the DeepSWE and CursorBench curves, which treat every turn as a hard task. "+
		"Success is hard tasks solved of 100, and rewrites are lost cache. Too low: turns run under the level that they seem to need (now %.0f%%).%s", a.Picks.Below, kept))
}

func limitName(window string) string {
	return cmp.Or(map[string]string{"five_hour": "five-hour", "seven_day": "weekly"}[window], window)
}

// limits gives the latest readings, and the conversations that took most of each window that ran out.
func (p *auditPage) limits(a audit.Audit, now time.Time) {
	const mostWindows, mostConversations = 3, 3
	if len(a.Limits) == 0 {
		return
	}
	var readings []string
	for _, limit := range a.Limits {
		readings = append(readings, fmt.Sprintf("%s %s %.0f%% used %s (peak %.0f%%)",
			limit.Client, limitName(limit.Window), limit.UsedPercent, ago(limit.At, now), limit.PeakPercent))
	}
	p.WriteString("\n")
	p.paragraph("Limits: " + someOf(readings) + ".")
	for _, window := range a.UsedUp[:min(len(a.UsedUp), mostWindows)] {
		p.paragraph(fmt.Sprintf("The %s %s limit that reset %s reached %.0f%%. These conversations used it:",
			window.Client, limitName(window.Window), clock(window.ResetsAt, now), window.UsedPercent))
		for _, share := range window.Conversations[:min(len(window.Conversations), mostConversations)] {
			fmt.Fprintf(p, "  %3.0f%%  %-22s  %s\n", share.Percent, Clean(folderName(share.Project)), Clean(shorten(share.Conversation, 40)))
		}
	}
	if more := len(a.UsedUp) - mostWindows; more > 0 {
		p.paragraph(fmt.Sprintf("--json has %s.", count(more, "earlier one")))
	}
}

// priceNotes names the models whose prices are missing or assumed.
func priceNotes(a audit.Audit) (notes []string) {
	var unpriced, assumed []string
	for _, model := range a.Unpriced {
		unpriced = append(unpriced, fmt.Sprintf("%s (%s)", shorten(model.Name, 40), count(model.Unpriced, "request")))
	}
	if len(unpriced) > 0 {
		notes = append(notes, "Unpriced, so missing from the cost: "+someOf(unpriced)+". Run `effort models update`, or add prices under [models] in config.toml.")
	}
	for _, model := range a.Models {
		if from := a.AssumedModels[model.Name]; from != "" {
			assumed = append(assumed, fmt.Sprintf("%s from %s", shorten(model.Name, 40), from))
		}
	}
	if len(assumed) > 0 {
		notes = append(notes, "Prices and levels assumed: "+someOf(assumed)+". `effort models update` may bring their own.")
	}
	return notes
}

// gaps names what could not be read.
func gaps(read transcript.Summary) (notes []string) {
	var lines, files []string
	for _, problem := range read.Problems {
		name := filepath.Base(problem.Path)
		if problem.FirstLine > 0 {
			name += fmt.Sprintf(":%d", problem.FirstLine)
		}
		if named := fmt.Sprintf("%s (%s)", name, problem.Cause); problem.Lines > 0 {
			lines = append(lines, named)
		} else {
			files = append(files, named)
		}
	}
	if len(lines) > 0 {
		notes = append(notes, fmt.Sprintf("Skipped %s: %s.", count(read.SkippedLines, "line"), someOf(lines)))
	}
	if len(files) > 0 {
		notes = append(notes, fmt.Sprintf("Could not use all of %s: %s.", count(len(files), "file"), someOf(files)))
	}
	if read.Echoes > 0 {
		notes = append(notes, fmt.Sprintf("Not counted: %s whose own transcript is missing.", count(read.Echoes, "subagent request")))
	}
	return notes
}

func someOf(items []string) string {
	const most = 4
	if len(items) > most {
		return fmt.Sprintf("%s and %s more in --json", strings.Join(items[:most-1], ", "), number(len(items)-most+1))
	}
	return strings.Join(items, ", ")
}
