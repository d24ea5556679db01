package report

import "testing"

func TestShortIDsDiffer(t *testing.T) {
	want := map[string]string{
		"3f9a12bc-0000-4000-8000-000000000001": "3f9a12bc",
		"019b5700-1111-7000-8000-0000aaaa0001": "aaaa0001",
		"019b5700-2222-7000-8000-0000bbbb0002": "bbbb0002",
		"first-one-of-the-night":               "first-on",
		"second-one-of-the-night":              "second-o",
		"nightly-job-1-of-the-team":            "nightly-job-1-of-the-team",
		"nightly-job-2-of-the-team":            "nightly-job-2-of-the-team",
		"would-read-as-a-flagged":              "would-re",
		"brief":                                "brief",
	}
	ids := newShortIDs()
	for id := range want {
		ids.add(id)
	}
	for id, short := range want {
		if got := ids.of(id); got != short {
			t.Errorf("%s is shortened to %q, want %q", id, got, short)
		}
	}
}
