// Package report turns what the store holds into what people read. Each report is a value with a JSON form
// and a text form. No text from the store reaches either without passing through Clean or WriteJSON.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"
)

// unsafeToShow reports whether a character can give a terminal orders, break a line, or reorder the text around it.
func unsafeToShow(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Clean makes any text safe to show on one line of a terminal.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !unsafeToShow(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		default:
			return unicode.ReplacementChar
		}
	}, text)
}

// WriteJSON writes a value on one line. It escapes what Clean would replace, so it loses nothing and is as safe.
func WriteJSON(w io.Writer, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	line := make([]byte, 0, len(encoded)+1)
	for at := bytes.IndexFunc(encoded, unsafeToShow); at >= 0; at = bytes.IndexFunc(encoded, unsafeToShow) {
		r, size := utf8.DecodeRune(encoded[at:])
		line = fmt.Appendf(append(line, encoded[:at]...), `\u%04x`, r)
		encoded = encoded[at+size:]
	}
	_, err = w.Write(append(append(line, encoded...), '\n'))
	return err
}

// Line is a labelled line of a report. One without a label continues the line above.
type Line struct{ Label, Text string }

// labelled puts one label on several lines.
func labelled(label string, texts ...string) []Line {
	lines := make([]Line, len(texts))
	for i, text := range texts {
		lines[i], label = Line{label, text}, ""
	}
	return lines
}

func render(lines []Line) string {
	var rows [][]string
	for _, line := range lines {
		rows = append(rows, []string{line.Label, line.Text})
	}
	return aligned(rows)
}

// aligned sets cleaned rows in columns.
func aligned(rows [][]string) string {
	var text strings.Builder
	table := newTable(&text)
	for _, row := range rows {
		writeRow(table, row...)
	}
	_ = table.Flush() // A strings.Builder never fails.
	return text.String()
}

func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

func writeRow(table io.Writer, cells ...string) {
	cleaned := make([]string, len(cells))
	for i, cell := range cells {
		cleaned[i] = Clean(cell)
	}
	fmt.Fprintln(table, strings.Join(cleaned, "\t"))
}

// shorten cuts text to at most limit characters.
func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return strings.TrimRight(string(runes[:limit-1]), " ") + "…"
	}
	return text
}

// quote shows the start of a prompt.
func quote(prompt string) string {
	const excerptWidth = 48
	return `"` + shorten(prompt, excerptWidth) + `"`
}

// number groups the digits of a count in threes.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return number(n) + " " + noun
}

func dollars(amount float64) string {
	if amount > 0 && amount < 0.001 {
		return "under $0.001"
	}
	return fmt.Sprintf("$%.3f", amount)
}

// clock shows a time in the zone of now, with its date unless that is today.
func clock(t, now time.Time) string {
	if t = t.In(now.Location()); t.Format(time.DateOnly) == now.Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format("Jan 02 15:04")
}

// CleanLines is Clean for text that keeps its line breaks.
func CleanLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return strings.Join(lines, "\n")
}
