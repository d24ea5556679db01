package report

import (
	"strings"
	"testing"

	"effort/internal/router/level"
	"effort/internal/router/policy"
)

func TestTheBillNoticeFitsTheUsersLevel(t *testing.T) {
	for _, test := range []struct {
		settings policy.Settings
		usual    level.Level
		want     string
		more     bool
	}{
		{policy.Settings{Goal: policy.Balanced}, level.Medium, "higher bill: turns now run at low to high", true},
		{policy.Settings{Goal: policy.Balanced}, level.XHigh, "as low as low, and no pick goes above your usual xhigh", false},
		{policy.Settings{Goal: policy.Balanced}, level.Max, "leaves your level of max alone", false},
		{policy.Settings{Goal: policy.Balanced}, level.None, "leaves your level of none alone", false},
		{policy.Settings{Goal: policy.Balanced}, level.Unset, "if your usual level is below high", true},
		{policy.Settings{Goal: policy.Quality}, level.Unset, "if your usual level is below xhigh", true},
		{policy.Settings{Goal: policy.Save}, level.Unset, "no pick goes above it", false},
		{policy.Settings{Goal: policy.Save}, level.Low, "no pick but your usual low", false},
		{policy.Settings{Goal: policy.Save, Floor: level.High}, level.Medium, "remove your floor", true},
		{policy.Settings{Goal: policy.Quality}, level.High, "higher bill: turns now run at high to xhigh", true},
	} {
		got := ExplainBill(test.settings, test.usual)
		if !strings.Contains(got.Text, test.want) || got.MayCostMore != test.more || strings.Count(got.Text, ". ") > 1 ||
			test.usual > level.Medium && strings.Contains(got.Text, "medium") {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}
