package report

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"effort/internal/client/transcript"
	"effort/internal/measure/advice"
	"effort/internal/measure/audit"
)

func TestAnAuditWithNoLevelsShowsNoTableOfZeros(t *testing.T) {
	for success, want := range map[advice.Range]string{{}: "Nothing can be estimated", {Low: -2, High: -1}: "fixed low"} {
		var page auditPage
		page.estimates(audit.Audit{Estimates: []audit.Estimate{{Name: "fixed low", Success: success}}})
		if !strings.Contains(page.String(), want) {
			t.Errorf("%v: %s", success, page.String())
		}
	}
}

func TestAnAuditsAnswerFitsOneScreenWhateverItHolds(t *testing.T) {
	now, long := time.Now(), strings.Repeat("long", 30)
	clients := []string{"claude", "codex", "gemini", "opencode", "pi"}
	saving := advice.Saving{Percent: advice.Range{Low: 17, High: 35}, MonthlyUSD: advice.Range{Low: 12_345, High: 23_456}}
	a := audit.Audit{
		Advice: advice.Advice{
			MonthlyUSD: 67_890, Days: 1200, PricedOn: []string{long}, Together: &saving,
			Raise: &advice.Raise{
				Goal: "balanced", Clients: clients, HardTurnsPercent: 45, SuccessPoints: saving.Percent,
				CostPercent: saving.Percent, MonthlyUSD: saving.MonthlyUSD, Command: "effort setup",
			},
		},
		Sample: &audit.Sample{Turns: 1500, AllTurns: 120_000}, Totals: audit.Spend{Requests: 1_200_000, Cost: 9},
		Projects: []audit.Spend{{Name: long}, {}}, Unpriced: []audit.Spend{{Name: long}, {Name: long}},
		UsedUp: []audit.UsedUp{{Conversations: []audit.Share{{Project: long}}}}, Read: transcript.Summary{Echoes: 9},
	}
	a.UsedUp[0].ResetsAt = now
	for range 5 {
		a.Actions = append(a.Actions, advice.Action{
			Title: "Give each subagent its own level", Saving: saving, Risk: strings.Repeat("Some risk. ", 11),
			Clients: clients, Command: "effort setup --only context_window", AssumedLevel: true,
		})
	}
	text := AuditText(a, AuditView{Now: now})
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for _, line := range lines {
		if utf8.RuneCountInString(line) > auditWidth {
			t.Errorf("too wide: %q", line)
		}
	}
	flat := strings.Join(strings.Fields(text), " ")
	for _, want := range []string{"$12,000-$23,000 a month (17-35%)", "2 more in --details", "3. Give", "sample", "assumed", "missing"} {
		if len(lines) > auditLines || !strings.Contains(flat, want) || strings.Contains(text, "4. ") {
			t.Fatalf("in %d lines, and wanting %q:\n%s", len(lines), want, text)
		}
	}
}
