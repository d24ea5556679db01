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
		{policy.Settings{Goal: policy.Balanced}, level.Medium, "low to high: expect a higher bill", true},
		{policy.Settings{Goal: policy.Balanced}, level.XHigh, "low to xhigh: none goes higher", false},
		{policy.Settings{Goal: policy.Balanced}, level.Max, "set by hand", false},
		{policy.Settings{Goal: policy.Balanced}, level.None, "never changed", false},
		{policy.Settings{Goal: policy.Balanced}, level.Unset, "--goal save", true},
		{policy.Settings{Goal: policy.Save}, level.Unset, "never goes above", false},
		{policy.Settings{Goal: policy.Save}, level.Low, "will stay there", false},
		{policy.Settings{Goal: policy.Save, Floor: level.High}, level.Medium, "run at high: expect a higher bill", true},
		{policy.Settings{Goal: policy.Quality}, level.High, "high to xhigh: expect a higher bill", true},
	} {
		got := ExplainBill(test.settings, test.usual, "config.toml")
		if !strings.Contains(got.Text, test.want) || !strings.Contains(got.Text, "medium or low") || got.MayCostMore != test.more {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}
