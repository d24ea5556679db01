package report

import (
	"strings"
	"testing"

	"effort/internal/measure/audit"
)

func TestAnAuditWithNoLevelsShowsNoTableOfZeros(t *testing.T) {
	for success, want := range map[audit.Range]string{{}: "Nothing can be estimated", {Low: -2, High: -1}: "fixed low"} {
		var page auditPage
		page.estimates(audit.Audit{Estimates: []audit.Estimate{{Name: "fixed low", Success: success}}})
		if !strings.Contains(page.String(), want) {
			t.Errorf("%v: %s", success, page.String())
		}
	}
}
