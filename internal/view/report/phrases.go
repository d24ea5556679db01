package report

import "effort/internal/router/record"

// Phrases gives the reports' wording to a template, so that the dashboard says things as the terminal does.
func Phrases() map[string]any {
	return map[string]any{
		"number": number, "count": count, "money": Money, "percent": Percent, "clean": Clean,
		"level": levelName, "clock": clock, "ago": ago, "dir": shortDir,
		"request": func(rec record.Record) string {
			if rec.Prompt != "" {
				return Clean(rec.Prompt)
			}
			return Clean(describeRequest(rec))
		},
	}
}
