package report

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"effort/internal/measure/advice"
)

const auditWidth = 80

// auditPage lays out wrapped paragraphs and tables of figures. It cleans all text that it is given.
type auditPage struct{ strings.Builder }

func (p *auditPage) paragraph(text string) { p.indented("", text) }

func (p *auditPage) paragraphs(texts []string) {
	for _, text := range texts {
		p.paragraph(text)
	}
}

func (p *auditPage) indented(mark, text string) { p.WriteString(Wrap(mark, text)) }

// Wrap cleans text, and fits it to 80 columns behind a mark, such as its number in a list.
func Wrap(mark, text string) string {
	var lines strings.Builder
	lines.WriteString(mark)
	column := len(mark)
	for word := range strings.FieldsSeq(Clean(text)) {
		width := utf8.RuneCountInString(word)
		switch {
		case column == len(mark):
		case column+1+width > auditWidth:
			lines.WriteString("\n" + strings.Repeat(" ", len(mark)))
			column = len(mark)
		default:
			lines.WriteString(" ")
			column++
		}
		lines.WriteString(word)
		column += width
	}
	return lines.String() + "\n"
}

// command shows what to run, and for which clients unless that is all of the user's.
func (p *auditPage) command(command string, clients []string, all int) {
	only := ""
	if len(clients) < all {
		only = " (for " + strings.Join(clients, ", ") + ")"
	}
	fmt.Fprintf(p, "   Run%s: %s\n", Clean(only), Clean(command))
}

// fits reports whether the page would still be one screen with some more paragraphs.
func (p *auditPage) fits(texts []string) bool {
	var more auditPage
	more.paragraphs(texts)
	return strings.Count(p.String()+more.String(), "\n") <= auditLines
}

func (p *auditPage) sideBySide(left, right [][]string) {
	leftLines, rightLines := alignFigures(left), alignFigures(right)
	height := max(len(leftLines), len(rightLines))
	leftLines, rightLines = append(leftLines, make([]string, height)...), append(rightLines, make([]string, height)...)
	p.WriteString("\n")
	for i := range height {
		p.WriteString(strings.TrimRight(fmt.Sprintf("%-*s  %s", auditWidth/2, leftLines[i], rightLines[i]), " ") + "\n")
	}
}

// alignFigures sets the first column to the left and the others to the right. The first row is the longest.
func alignFigures(rows [][]string) []string {
	if len(rows) == 0 {
		return nil
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		lines[n] = fmt.Sprintf("%-*s", widths[0], Clean(row[0]))
		for i, cell := range row[1:] {
			lines[n] += fmt.Sprintf("  %*s", widths[i+1], Clean(cell))
		}
	}
	return lines
}

// between gives both ends of a range, or one figure when they read the same.
func between(r advice.Range, format func(float64) string, to string) string {
	if low, high := format(r.Low), format(r.High); low != high {
		return low + to + high
	}
	return format(r.Low)
}

func signedRange(r advice.Range, decimals int, unit string) string {
	return between(r, func(value float64) string {
		if text := fmt.Sprintf("%+.*f", decimals, value); text[1:] != fmt.Sprintf("%.*f", decimals, 0.0) {
			return text + unit
		}
		return "0" + unit
	}, " to ")
}

func roughDollars(amount float64) string {
	switch {
	case amount == 0 || amount >= 10:
		return "$" + number(int(math.Round(amount)))
	case amount < 0.005:
		return "<$0.01"
	default:
		return fmt.Sprintf("$%.2f", amount)
	}
}

func roughCount(n int) string {
	switch {
	case n >= 1e9:
		return fmt.Sprintf("%.1fB", float64(n)/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	default:
		return number(n)
	}
}

func waited(seconds float64) string {
	switch {
	case seconds >= 2*3600:
		return fmt.Sprintf("%.0f h", seconds/3600)
	case seconds >= 2*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	default:
		return fmt.Sprintf("%.0f s", seconds)
	}
}
