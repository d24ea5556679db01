package level

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestParseTakesAnyCaseAndSpacing(t *testing.T) {
	if got, err := Parse(" XHigh\r\n"); got != XHigh || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{"", "none", "minimal", "ultra"} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), "low, medium, high, xhigh or max") {
			t.Errorf("Parse(%q): %v", text, err)
		}
	}
}

func TestEveryLevelSurvivesJSON(t *testing.T) {
	for want := Unset; want <= Max; want++ {
		text, _ := json.Marshal(want)
		got := High
		if err := json.Unmarshal(text, &got); err != nil || got != want {
			t.Errorf("%s came back as %v, %v", text, got, err)
		}
	}
	if err := json.Unmarshal([]byte(`"ultra"`), new(Level)); err == nil {
		t.Error("an unknown level was accepted")
	}
}

func TestSnapMovesTowardsTheClient(t *testing.T) {
	noXHigh, lowAndHigh := []Level{Low, Medium, High, Max}, []Level{Low, High}
	for _, c := range []struct {
		level        Level
		offered      []Level
		client, want Level
	}{
		{XHigh, noXHigh, High, High},
		{XHigh, noXHigh, Max, Max},
		{XHigh, noXHigh, Low, High},
		{Medium, lowAndHigh, High, High},
		{Medium, lowAndHigh, Low, Low},
		{Low, []Level{Medium, High}, High, Medium},
		{XHigh, nil, Low, XHigh},
	} {
		if got := c.level.Snap(c.offered, c.client); got != c.want {
			t.Errorf("%v among %v from %v = %v, want %v", c.level, c.offered, c.client, got, c.want)
		}
	}
}
