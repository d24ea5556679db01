package web

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"strings"

	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/view/explain"
	"effort/internal/view/report"
)

// coordinate is a share of the plot. Charts stretch with the page that way, and their text does not.
type coordinate float64

func (p coordinate) String() string { return fmt.Sprintf("%.2f%%", 100*float64(p)) }

// tick is a label on an axis.
type tick struct {
	At    coordinate
	Label string
}

var drawing = template.FuncMap{
	"tone":  func(l level.Level) string { return cmp.Or(l.String(), "unset") },
	"prose": prose, "headline": headline, "cost": cost, "folder": folder, "sentence": explain.Sentence, "meaning": report.ModeMeaning,
	"levels": func() []level.Level {
		return []level.Level{level.Low, level.Medium, level.High, level.XHigh, level.Max}
	},
	"share": func(percent float64) coordinate { return coordinate(min(1, max(0, percent/100))) },
	"near":  func(percent float64) bool { return percent >= router.QuotaNearPercent },
}

// cost never passes requests without a price off as free.
func cost(dollars float64, unpriced int) string {
	switch spent := dollars > 1e-9; {
	case spent && unpriced > 0:
		return "at least " + report.Money(dollars)
	case spent:
		return report.Money(dollars)
	case unpriced > 0:
		return "no price"
	default:
		return "no usage"
	}
}

// headline splits a text after its first sentence.
func headline(text string) []string { return append(strings.SplitAfterN(text, ". ", 2), "") }

func roundDollars(amount float64) string {
	if amount == math.Trunc(amount) {
		return fmt.Sprintf("$%.0f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

// folder is the last name in a path, whichever system wrote it.
func folder(dir string) string {
	trimmed := strings.TrimRight(dir, `/\`)
	return cmp.Or(trimmed[strings.LastIndexAny(trimmed, `/\`)+1:], dir)
}

// prose escapes a message, and sets what it has between backticks as code.
func prose(message string) template.HTML {
	var html strings.Builder
	for i, piece := range strings.Split(report.Clean(message), "`") {
		if piece = template.HTMLEscapeString(piece); i%2 == 1 {
			piece = "<code>" + piece + "</code>"
		}
		html.WriteString(piece)
	}
	return template.HTML(html.String())
}

// axis labels round values from zero up, in at most so many steps, and returns the highest.
func axis(top float64, steps int, format func(float64) string) (rows []tick, highest float64) {
	step := roundStep(top, steps)
	lines := int(math.Ceil(top / step))
	for line := range lines + 1 {
		rows = append(rows, tick{1 - coordinate(line)/coordinate(lines), format(float64(line) * step)})
	}
	return rows, float64(lines) * step
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that reaches the top in so many steps.
func roundStep(top float64, steps int) float64 {
	least := top / float64(steps)
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= least {
			return multiple * power
		}
	}
	return 10 * power
}
