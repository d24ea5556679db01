package habits

import "testing"

func TestOwnWordsAreWhatTheUserGave(t *testing.T) {
	for prompt, want := range map[string]string{
		"<ide_opened_file>The user opened deadlock.go</ide_opened_file>\ncommit this":            "commit this",
		"why?\n<ide_selection>a\nb</ide_selection><ide_selection>c</ide_selection>":              "why?",
		"push\n<system-reminder>ultrathink</system-reminder>":                                    "push",
		"<ide_selection>a</ide_selection>":                                                       "",
		"fix\n\n<pasted_content id=\"a1\">\npanic: nil map\n</pasted_content id=\"a1\">\nplease": "fix\n\n```\npanic: nil map\n```\nplease",
		"<pasted_content id=\"a1\">\nthink hard\n</pasted_content id=\"a1\">\n":                  "think hard",
		" what is <ide_selection> or <pasted_content> for?\n":                                    " what is <ide_selection> or <pasted_content> for?\n",
	} {
		if got := Habits.OwnWords(prompt); got != want {
			t.Errorf("%q gave %q, want %q", prompt, got, want)
		}
	}
}
