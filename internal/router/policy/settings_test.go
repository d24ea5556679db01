package policy

import (
	"testing"

	"effort/internal/router/level"
)

func TestBand(t *testing.T) {
	for _, c := range []struct {
		settings Settings
		usual    level.Level
		want     Band
	}{
		{Settings{Goal: Save}, medium, Band{low, medium}},
		{Settings{Goal: Balanced}, low, Band{low, medium}},
		{Settings{Goal: Balanced}, medium, Band{low, high}},
		{Settings{Goal: Balanced}, high, Band{low, high}},
		{Settings{Goal: Balanced}, xhigh, Band{low, xhigh}},
		{Settings{Goal: Quality}, medium, Band{medium, xhigh}},
		{Settings{Goal: Save}, level.Max, Band{low, xhigh}},
		{Settings{Goal: Save, Floor: high}, medium, Band{high, high}},
		{Settings{Goal: Quality, Ceiling: medium}, high, Band{medium, medium}},
		{Settings{Goal: Save, Floor: medium, Ceiling: xhigh}, low, Band{medium, xhigh}},
	} {
		if got := c.settings.Band(c.usual); got != c.want {
			t.Errorf("%+v at %v: got %v, want %v", c.settings, c.usual, got, c.want)
		}
	}
}
