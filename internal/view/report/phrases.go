package report

import (
	"effort/internal/router/record"
	"effort/internal/router/shift"
)

// Phrases gives the reports' wording to a template, so that the dashboard says things as the terminal does.
func Phrases() map[string]any {
	return map[string]any{
		"number": number, "count": count, "money": Money, "percent": Percent, "clean": Clean,
		"level": levelName, "clock": clock, "ago": ago, "span": span, "dir": shortDir, "limit": limitName,
		"auditAnswer": auditAnswer, "auditBasis": basis, "saving": SavingText, "risk": RiskText, "raise": raiseText,
		"benchAnswer": benchAnswer, "benchRisk": benchRisk, "benchAction": benchAction, "benchFirmness": benchFirmness, "benchRows": benchRows,
		"cache": func(result shift.CacheResult) string { return cell(cacheWords[result]) },
		"request": func(rec record.Record) string {
			if rec.Prompt != "" {
				return Clean(rec.Prompt)
			}
			return Clean(describeRequest(rec))
		},
	}
}
