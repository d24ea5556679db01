package policy

import "testing"

func TestCues(t *testing.T) {
	for typed, want := range map[string]bool{
		"ULTRATHINK":                            true,
		"please Think  Very\r\nHard about it":   true,
		"think carefully.":                      true,
		"Take your time, then fix it":           true,
		"```\nlog\n```\nthink deeply":           true,
		"I think hardware is the cause":         false,
		"I think hard-coded paths are bad":      false,
		"rethink harder cases":                  false,
		"what does this do?\n```\nultrathink":   false,
		"see\n~~~\ntake your time\n~~~\nthanks": false,
	} {
		if got := (Tables{}).floorOf(typed).Cue.Level == xhigh; got != want {
			t.Errorf("%q: cue = %v", typed, got)
		}
	}
}
