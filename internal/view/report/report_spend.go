package report

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"effort/internal/store/row"
)

// Part is a period's spend on one day, model, client, project or level.
type Part struct {
	Name       string  `json:"name"`
	Requests   int     `json:"requests"`
	TypedTurns int     `json:"typed_turns"`
	Cost       float64 `json:"cost"`
}

// Spend divides a period's list price five ways. The days are in order, and the others have the largest first.
type Spend struct {
	Days     []Part `json:"by_day"`
	Models   []Part `json:"by_model"`
	Clients  []Part `json:"by_client"`
	Projects []Part `json:"by_project"`
	Levels   []Part `json:"by_level"`
}

// NewSpend takes the sums oldest first.
func NewSpend(sums []row.Spend, zone *time.Location) Spend {
	largestFirst := func(name func(row.Spend) string) []Part {
		parts := divide(sums, name)
		slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Cost, a.Cost) })
		return parts
	}
	return Spend{
		Days:     divide(sums, func(s row.Spend) string { return s.Hour.In(zone).Format(time.DateOnly) }),
		Models:   largestFirst(func(s row.Spend) string { return s.Model }),
		Clients:  largestFirst(func(s row.Spend) string { return cmp.Or(s.Client, "unknown") }),
		Projects: largestFirst(func(s row.Spend) string { return projectName(s.Project) }),
		Levels:   largestFirst(func(s row.Spend) string { return levelName(s.Sent) }),
	}
}

func divide(sums []row.Spend, name func(row.Spend) string) []Part {
	parts, index := []Part{}, map[string]int{}
	for _, s := range sums {
		key := name(s)
		if _, seen := index[key]; !seen {
			index[key], parts = len(parts), append(parts, Part{Name: key})
		}
		part := &parts[index[key]]
		part.Requests, part.TypedTurns, part.Cost = part.Requests+s.Requests, part.TypedTurns+s.TypedTurns, part.Cost+s.Cost
	}
	return parts
}

func projectName(p row.Project) string {
	if p.ID == 0 {
		return "unknown"
	}
	return cmp.Or(p.Dir, fmt.Sprintf("pruned project %d", p.ID))
}

// spendTopic shows a division only where it has several parts.
func spendTopic(_ context.Context, in Input) (any, []Line, error) {
	const shown = 3
	spend := NewSpend(in.work.Spend, in.Now.Location())
	var texts []string
	add := func(label string, parts []Part, short func(string) string) {
		if len(parts) < 2 {
			return
		}
		var largest []string
		for _, part := range parts[:min(len(parts), shown)] {
			if part.Cost == 0 {
				largest = append(largest, short(part.Name)+" (no cost known)")
			} else {
				largest = append(largest, short(part.Name)+" "+Money(part.Cost))
			}
		}
		texts = append(texts, label+strings.Join(largest, ", ")+unlessZero(len(parts)-len(largest), ", and %s more"))
	}
	whole := func(name string) string { return name }
	add("by model:    ", spend.Models, whole)
	add("by client:   ", spend.Clients, whole)
	add("by project:  ", spend.Projects, filepath.Base)
	return spend, labelled("Spend", texts...), nil
}
