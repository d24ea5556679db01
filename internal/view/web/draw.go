package web

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"strings"

	"effort/internal/router/level"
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
	"prose": prose,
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
