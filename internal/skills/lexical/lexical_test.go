package lexical

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"effort/internal/skills/roster"
	"effort/internal/testkit/proptest"
)

func TestTheFormsOfAWordMeet(t *testing.T) {
	for _, forms := range []string{"migrate migrations migrating", "query queries", "debug debugging", "deploy deployment", "k8s Kubernetes", "review reviewers", "cookie cookies", "investigate investigator"} {
		if terms := english().terms(forms); len(terms) < 2 || len(distinct(terms)) != 1 {
			t.Errorf("%q gives %q", forms, terms)
		}
	}
}

func TestWhatIsDeclinedPastedOrDisclaimedDoesNotCount(t *testing.T) {
	index := NewIndex([]roster.Skill{
		{Name: "docx", Description: "Edit Word documents with tracked changes. Do not use for spreadsheets or pivot tables."},
		{Name: "terraform", Description: "Write Terraform modules and check for drift."},
	})
	for prompt, want := range map[string]string{
		"check the terraform modules for drift":                      "terraform",
		"I don't know why the terraform modules drift":               "terraform",
		"list the files, but don't check terraform modules or drift": "",
		"count the lines of\n```\nterraform modules drift\n```":      "",
		"add a pivot table to the spreadsheet":                       "",
		"check https://app.terraform.io/x/y for drift":               "terraform",
		"what is terraform drift?":                                   "",
	} {
		if got := suggestion(index, prompt); got != want {
			t.Errorf("%q: got %q, want %q", prompt, got, want)
		}
	}
}

func TestTheBodyDecidesBetweenEqualDescriptions(t *testing.T) {
	index := NewIndex([]roster.Skill{
		{Name: "one", Description: "Publish a package.", Body: "Run twine for PyPI."},
		{Name: "two", Description: "Publish a package.", Body: "Run cargo for crates."},
	})
	if matches := index.Rank("publish the package to crates"); matches[0].Name != "two" {
		t.Errorf("got %v", matches)
	}
}

func TestTheOpeningOfABodyAddsToTheFitUnlessARivalHasItToo(t *testing.T) {
	fit := func(own, rivals string) float64 {
		return NewIndex([]roster.Skill{
			{Name: "ffmpeg", Description: "Convert a video.", Body: own}, {Name: "units", Description: "Convert units.", Body: rivals},
		}).Rank("convert the video from the dashcam")[0].Fit
	}
	const body = "For dashcam files."
	if none, own, both := fit("", ""), fit(body, ""), fit(body, body); own <= none || both != none {
		t.Errorf("the fit is %v with no body, %v with one and %v with two alike", none, own, both)
	}
}

func TestAnyTextGivesAnOrderedShortlistOfFits(t *testing.T) {
	skills := []roster.Skill{{Name: "the"}}
	for _, s := range readSamples(t, "development") {
		for _, skill := range s.skills {
			skills = append(skills, roster.Skill{Name: s.name + ":" + skill.Name, Description: skill.Description, Body: s.cases[0].prompt})
		}
	}
	index := NewIndex(skills)
	word := rapid.OneOf(rapid.String(), rapid.SampledFrom(strings.Fields(lexiconText)))
	proptest.Check(t, func(t *rapid.T) {
		matches := index.Rank(strings.Join(rapid.SliceOf(word).Draw(t, "words"), " "))
		for i, m := range matches {
			if !(m.Fit >= 0 && m.Fit <= 1) || i >= shortlisted || i > 0 && m.Score > matches[i-1].Score ||
				slices.ContainsFunc(matches[:i], func(other Match) bool { return other.Name == m.Name }) {
				t.Fatalf("got %v", matches)
			}
		}
	})
}

func TestAWordFindsItsFamily(t *testing.T) {
	index := NewIndex([]roster.Skill{{Name: "one", Description: "Sharding."}, {Name: "two", Description: "Interviews."}})
	for prompt, want := range map[string]int{"is it shardable": 1, "the interval": 0} {
		if got := index.Rank(prompt); len(got) != want {
			t.Errorf("%q: got %v", prompt, got)
		}
	}
}
