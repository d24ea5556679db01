package web

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"effort/internal/router/level"
	"effort/internal/store"
	"effort/internal/view/report"
)

const (
	// mostBars is how many fit a narrow screen. A longer period puts whole weeks in a bar.
	mostBars  = 92
	leastDays = 7
	barFill   = 0.72
)

// calendar is a period in equal parts of whole days.
type calendar struct {
	Periods []*report.Period
	// Each names the length of a part.
	Each string
	// Levels are those that were sent, lowest first.
	Levels       []level.Level
	Spend, Turns bars

	// links lead to each part's conversations.
	links []string
}

// bars is a chart of stacked bars. Each stack has the lowest level at the bottom.
type bars struct {
	Label         string
	Levels        []level.Level
	Blocks        []block
	Rows, Columns []tick
}

type block struct {
	X, Y, Width, Height coordinate
	Level               level.Level
	Title, Link         string
}

// dayNumber counts calendar days in a zone, however long each is.
func dayNumber(t time.Time, zone *time.Location) int {
	year, month, day := t.In(zone).Date()
	return int(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / (24 * 60 * 60))
}

func newCalendar(hours []store.Hour, f frame) calendar {
	since, now := f.since, f.Now
	today := dayNumber(now, now.Location())
	// An empty bar before the period would say that nothing was spent that day.
	days := max(1, min(leastDays, today-dayNumber(since, now.Location())+1))
	age := func(hour store.Hour) int {
		// The period's first hour can begin before the period does, and another machine's clock can be ahead.
		return max(0, today-max(dayNumber(hour.Start, now.Location()), dayNumber(since, now.Location())))
	}
	for _, hour := range hours {
		days = max(days, age(hour)+1)
	}
	c, length := calendar{Each: "day"}, 1
	if days > mostBars {
		length = 7 * (1 + (days-1)/(7*mostBars))
		c.Each = fmt.Sprintf("%d days", length)
	}
	for back := (days - 1) / length; back >= 0; back-- {
		first, last := now.AddDate(0, 0, 1-(back+1)*length), now.AddDate(0, 0, -back*length)
		c.Periods = append(c.Periods, report.NewPeriod(first))
		c.links = append(c.links, f.Link("./conversations", "from", first.Format(time.DateOnly), "to", last.Format(time.DateOnly)))
	}
	sent := map[level.Level]bool{}
	for _, hour := range hours {
		c.Periods[len(c.Periods)-1-age(hour)/length].Include(hour)
		sent[hour.Sent] = true
	}
	c.Levels = slices.Sorted(maps.Keys(sent))
	c.Spend = c.stack("Spend", 0.04, func(s *report.Period, l level.Level) float64 { return s.Spend[l] }, roundDollars, report.Money)
	whole := func(turns float64) string { return fmt.Sprintf("%.0f", turns) }
	c.Turns = c.stack("Turns", 4, func(s *report.Period, l level.Level) float64 { return float64(s.Sent[l]) }, whole, whole)
	return c
}

// stack draws a value, on an axis that reaches at least to top.
func (c calendar) stack(name string, top float64, value func(*report.Period, level.Level) float64, round, exact func(float64) string) bars {
	const gridLines, dateLabels, dateLayout = 4, 4, "Jan 2"
	for _, s := range c.Periods {
		var total float64
		for _, l := range c.Levels {
			total += value(s, l)
		}
		top = max(top, total)
	}
	chart := bars{Label: name + " for each " + c.Each + ", by level.", Levels: c.Levels}
	chart.Rows, top = axis(top, gridLines, round)
	slot, every := 1/coordinate(len(c.Periods)), (len(c.Periods)+dateLabels-1)/dateLabels
	for i, s := range c.Periods {
		date, y := s.Start.Format(dateLayout), coordinate(1)
		if (len(c.Periods)-1-i)%every == 0 {
			chart.Columns = append(chart.Columns, tick{(coordinate(i) + 0.5) * slot, date})
		}
		for _, l := range c.Levels {
			if amount := value(s, l); amount > 1e-9 {
				height := coordinate(amount / top)
				y -= height
				chart.Blocks = append(chart.Blocks, block{(coordinate(i) + (1-barFill)/2) * slot, y, barFill * slot, height, l, date + ": " + exact(amount), c.links[i]})
			}
		}
	}
	return chart
}
