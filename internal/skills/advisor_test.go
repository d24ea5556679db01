package skills_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"effort/internal/skills"
	"effort/internal/skills/roster"
	"effort/internal/skills/skilllog"
	"effort/internal/store"
)

const (
	pdfPrompt      = "merge these PDF files and rotate the pages"
	pdfDescription = "Merge, split and rotate the pages of PDF files."
)

type fixture struct {
	*testing.T
	*skills.Advisor
	store    *store.Store
	settings skills.Settings
	now      time.Time
}

func newFixture(t *testing.T) *fixture {
	dir := t.TempDir()
	for name, description := range map[string]string{"pdf": "---\nname: acrobat\n---\n" + pdfDescription, "deploy": "Deploy to production."} {
		_ = os.Mkdir(filepath.Join(dir, name), 0o700)
		if err := os.WriteFile(filepath.Join(dir, name, "SKILL.md"), []byte(description), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	f := &fixture{
		T: t, store: store.Open(filepath.Join(t.TempDir(), "db"), store.Options{Patience: time.Minute}), now: time.Now(),
		settings: skills.Settings{Mode: skills.Inject, Judge: &skills.Keyless{}, Where: roster.Where{Only: dir}},
	}
	t.Cleanup(func() { f.store.Close() })
	f.Advisor = &skills.Advisor{
		Store: f.store, Settings: func(context.Context) skills.Settings { return f.settings }, Now: func() time.Time { return f.now },
	}
	return f
}

func (f *fixture) ask(conversation string) string {
	f.now = f.now.Add(time.Second)
	return f.Hint(f.Context(), skills.Prompt{Conversation: conversation, Text: pdfPrompt, Typed: true})
}

func (f *fixture) call(conversation, skill string, after time.Duration) {
	f.now = f.now.Add(after)
	f.Called(f.Context(), skilllog.Call{Conversation: conversation, Skill: skill})
}

func (f *fixture) history() skilllog.History {
	history, err := f.store.SkillHistory(f.Context(), time.Time{}, f.now)
	if err != nil {
		f.Fatal(err)
	}
	return history
}

func (f *fixture) roster() *roster.Roster { return new(roster.Loader).Load(f.settings.Where) }

func TestEverySkipIsLoggedWithItsReasonAndNoPromptText(t *testing.T) {
	f := newFixture(t)
	for reason, prompt := range map[string]skills.Prompt{
		"nobody typed it":      {Text: pdfPrompt},
		"a slash command":      {Text: "/pdf " + pdfPrompt, Typed: true},
		"during a turn":        {Text: pdfPrompt, Typed: true, MidTurn: true},
		"over 4,000":           {Text: strings.Repeat(pdfPrompt, 100), Typed: true},
		"empty":                {Text: " \n", Typed: true},
		"call for a procedure": {Text: "what is a PDF?", Typed: true},
		"comes near":           {Text: "/etc/hosts is missing", Typed: true},
	} {
		f.now = f.now.Add(time.Second)
		hint, log := f.Hint(t.Context(), prompt), f.history().Decisions
		line, _ := json.Marshal(log[len(log)-1])
		if hint != "" || !strings.Contains(string(line), reason) || strings.Contains(string(line), "rotate") {
			t.Errorf("%s: got %q, and logged %s", reason, hint, line)
		}
	}
}

func TestOnlyInjectHintsAndOffLogsNothing(t *testing.T) {
	f := newFixture(t)
	for _, mode := range []skills.Mode{skills.Off, skills.Shadow, skills.Inject} {
		f.settings.Mode = mode
		if hint := f.ask(string(mode)); strings.Contains(hint, "`pdf`") != (mode == skills.Inject) {
			t.Errorf("%s: got %q", mode, hint)
		}
	}
	if hint := f.ask("inject"); hint != "" {
		t.Errorf("the hint was repeated: %q", hint)
	}
	var arms []skilllog.Arm
	for _, d := range f.history().Decisions {
		if arms = append(arms, d.Arm); d.Choice != "pdf" || *d.Gate != 1 || d.RosterHash == "" || d.Shortlist[0].Fit < 0.5 {
			t.Errorf("logged %+v", d)
		}
	}
	if want := []skilllog.Arm{skilllog.Shadowed, skilllog.Hinted, skilllog.Repeated}; !slices.Equal(arms, want) {
		t.Errorf("got %v, want %v", arms, want)
	}
}

func TestAClosedStoreGivesNoHint(t *testing.T) {
	f := newFixture(t)
	f.store.Close()
	if hint := f.ask("c"); hint != "" {
		t.Errorf("got %q", hint)
	}
}

func TestAboutAFifthIsHeldBack(t *testing.T) {
	f := newFixture(t)
	f.settings.HoldBack = 0.2
	hints := 0
	for i := range 200 {
		hints += min(1, len(f.ask(fmt.Sprint(i))))
	}
	// Six standard deviations either way.
	if arms := skills.Summarise(f.history(), f.roster()).Arms; arms[skilllog.Hinted].Suggestions != hints || arms[skilllog.HeldBack].Suggestions != 200-hints || hints < 126 || hints > 194 {
		t.Errorf("%d hints, logged as %v", hints, arms)
	}
}

func TestASkillIsMutedAfterTwentyIgnoredInARowUntilItIsWanted(t *testing.T) {
	f := newFixture(t)
	ignore := func(times int) {
		t.Helper()
		for range times {
			if f.ask(f.now.String()) == "" {
				t.Fatal("muted too early")
			}
			f.now = f.now.Add(skilllog.FollowWindow)
		}
	}
	ignore(skills.MuteAfter - 1)
	f.ask("followed")
	f.call("followed", "pdf", time.Minute)
	ignore(skills.MuteAfter)
	if hint, muted := f.ask("muted"), skills.Summarise(f.history(), f.roster()).Muted; hint != "" || !slices.Equal(muted, []string{"pdf"}) {
		t.Fatalf("got %q, with %v muted", hint, muted)
	}
	f.call("muted", "pdf", time.Minute)
	ignore(1)
}

func TestACallFollowsOnlyInItsConversationAndWindow(t *testing.T) {
	f := newFixture(t)
	f.ask("in time")
	f.call("in time", "/acrobat", skilllog.FollowWindow)
	f.ask("late")
	f.call("elsewhere", "pdf", time.Second)
	f.Hint(t.Context(), skills.Prompt{Conversation: "late", Text: "/pdf", Command: "pdf", Typed: true})
	f.call("late", "pdf", skilllog.FollowWindow)
	f.ask("open")

	s := skills.Summarise(f.history(), f.roster())
	if s.Total != (skills.Tally{Suggestions: 3, Followed: 1, Open: 1}) || s.Calls != 3 || s.Unsuggested["pdf"] != 2 || s.Effect != nil ||
		!slices.Equal(s.NeverUsed, []skills.Unused{{Name: "deploy", Tokens: 8}}) {
		t.Errorf("got %+v", s)
	}
}

// By the score method, 56 of 70 against 48 of 80 gives 0.0524 to 0.3339.
func TestTheEffectHasNewcombesInterval(t *testing.T) {
	history := skilllog.History{Now: time.Time{}.Add(time.Hour)}
	for arm, counts := range map[skilllog.Arm][2]int{skilllog.Hinted: {56, 70}, skilllog.HeldBack: {48, 80}} {
		for i := range counts[1] {
			conversation := fmt.Sprint(arm, i)
			history.Decisions = append(history.Decisions, skilllog.Decision{Conversation: conversation, Arm: arm, Verdict: skilllog.Verdict{Suggestion: "pdf"}})
			if i < counts[0] {
				history.Calls = append(history.Calls, skilllog.Call{Conversation: conversation, Skill: "pdf"})
			}
		}
	}
	if e := skills.Summarise(history, roster.New(nil, nil)).Effect; math.Abs(e.Difference-0.2)+math.Abs(e.Low-0.0524)+math.Abs(e.High-0.3339) > 2e-4 {
		t.Errorf("got %+v", e)
	}
}

func TestTheShortListingIsFixedForAConversation(t *testing.T) {
	const (
		full  = "Skills:\n\n- pdf (acrobat): Merge, split\nand rotate.\n- init: Built in.\n- deploy: Deploy to production."
		short = "Skills:\n\n- pdf\n- init: Built in.\n- deploy"
	)
	f := newFixture(t)
	assert := func(req skills.ListingRequest, want string) {
		t.Helper()
		req.Text = full
		if got, err := f.List(t.Context(), req); got != want || err != nil {
			t.Errorf("%s: got %q, %v", req.Conversation, got, err)
		}
	}
	f.settings.ShortListing = true
	assert(skills.ListingRequest{Conversation: "new", Fresh: true}, short)
	assert(skills.ListingRequest{Conversation: "older"}, full)
	if !strings.Contains(f.ask("new"), pdfDescription) || strings.Contains(f.ask("older"), pdfDescription) {
		t.Error("the description belongs in the hint exactly when the listing lacks it")
	}
	f.settings = skills.Settings{Mode: skills.Off}
	assert(skills.ListingRequest{Conversation: "new"}, short)
	assert(skills.ListingRequest{Conversation: "fork", Parent: "new"}, short)
	assert(skills.ListingRequest{Conversation: "next", Fresh: true}, full)

	history := f.history()
	history.Requests["new"] = 3
	if got := skills.Summarise(history, f.roster()).ShortListing; got != (skills.ListingSaved{Conversations: 1, Requests: 3, Tokens: 3 * ((len(full) - len(short)) / 4)}) {
		t.Errorf("got %+v", got)
	}
}
