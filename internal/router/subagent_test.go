package router_test

import (
	"strings"
	"testing"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
	"effort/internal/router/step"
	"effort/internal/testkit/standin/judge"
)

// parentRig has had a main turn at its usual level of high.
func parentRig(t *testing.T, model string) *rig {
	r := newRig(t, model, high)
	r.settings.Policy.Subagents = policy.SubagentsAuto
	r.prompt("high work")
	return r
}

func (r *rig) subagent(edit func(*step.Step)) record.Record {
	return r.send(func(st *step.Step) {
		st.Loop, st.Agent, st.Kind, st.Text = step.Subagent, "a", step.Prompt, "low list the files"
		st.Wire.Fresh, st.Wire.SwitchesModel = true, true
		edit(st)
	})
}

func carriesOn(st *step.Step) {
	failed := step.Tool{Name: "sh", Result: step.Failed}
	st.Kind, st.Text, st.Tools, st.Wire.Fresh = step.Continuation, "", []step.Tool{failed, failed}, false
}

func TestASubagentGetsItsOwnPickUnlessSomethingWins(t *testing.T) {
	task := func(text string) func(*rig, *step.Step) { return func(_ *rig, st *step.Step) { st.Text = text } }
	for name, c := range map[string]struct {
		edit   func(*rig, *step.Step)
		sent   level.Level
		source policy.Source
	}{
		"a search":                {task("low list the files. Do not edit or create any"), low, policy.SourceAuto},
		"a search that edits":     {task("low find the typo and fix it"), medium, policy.SourceAuto},
		"a review":                {task("low read the diff and review it"), medium, policy.SourceAuto},
		"a hunt":                  {task("low look for bugs in the parser"), medium, policy.SourceAuto},
		"neither":                 {task("low 修复这个问题"), medium, policy.SourceAuto},
		"above the band":          {task("xhigh find the deadlock"), high, policy.SourceAuto},
		"no task":                 {task(""), high, policy.SourceAuto},
		"a type that explores":    {func(_ *rig, st *step.Step) { st.AgentType, st.Text = "Explore", "low the write path" }, low, policy.SourceAuto},
		"a type that reviews":     {func(_ *rig, st *step.Step) { st.Task.Type = "code-reviewer" }, medium, policy.SourceAuto},
		"the title of other work": {func(_ *rig, st *step.Step) { st.Text, st.Task.TitleOnly = "low fix auth", true }, high, policy.SourceAuto},
		"the band's floor":        {func(r *rig, _ *step.Step) { r.settings.Policy.Floor = medium }, medium, policy.SourceAuto},
		"a named level":           {func(_ *rig, st *step.Step) { st.Task.NamesLevel = true }, high, policy.SourceHand},
		"not the session's level": {func(_ *rig, st *step.Step) { st.ClientLevel = medium }, medium, policy.SourceHand},
		"off":                     {func(r *rig, _ *step.Step) { r.settings.Policy.Subagents = policy.SubagentsOff }, high, policy.SourceClient},
		"shadow":                  {func(r *rig, _ *step.Step) { r.settings.Policy.Mode = policy.Shadow }, high, policy.SourceAuto},
		"a session set by hand": {func(r *rig, _ *step.Step) {
			r.send(func(st *step.Step) { st.Kind, st.Text, st.SetByHand = step.Prompt, "high work", true })
		}, high, policy.SourceHand},
		"a table": {func(r *rig, st *step.Step) {
			st.AgentType, r.settings.Policy.Tables = "scout", policy.Tables{Phases: policy.DefaultPhases(), Agents: map[string]string{"scout": "explore"}}
		}, medium, policy.SourceRoute},
	} {
		r := parentRig(t, "top-level")
		if got := r.subagent(func(st *step.Step) { c.edit(r, st) }); got.Sent != c.sent || got.Source != c.source {
			t.Errorf("%s: sent %v by %s (%s), want %v by %s", name, got.Sent, got.Source, got.Reason, c.sent, c.source)
		}
	}
}

func TestAnEditingSubagentNeedNotPassAUsualLevelOfLow(t *testing.T) {
	r := newRig(t, "top-level", low)
	r.settings.Policy.Subagents = policy.SubagentsAuto
	r.expect(r.subagent(func(st *step.Step) { st.Text = "low fix the typo" }), low, shift.None, "")
}

func TestASubagentIsJudgedOnce(t *testing.T) {
	r, asked := parentRig(t, "any-step"), 0
	r.settings.Classifier = classifierFunc(func(in classify.Input) (classify.Verdict, error) {
		asked++
		return firstWord(in)
	})
	if first := r.subagent(func(*step.Step) {}); first.Sent != low || first.Verdict == nil {
		t.Errorf("its start was %+v", first)
	}
	r.expect(r.subagent(carriesOn), low, shift.None, "")
	r.expect(r.subagent(func(st *step.Step) { st.Text, st.Wire.Fresh = "xhigh now fix them", false }), medium, shift.InBand, "")
	if asked != 1 {
		t.Errorf("the classifier was asked %d times", asked)
	}
}

func TestAForkPassesThePriceGateOnItsParentsCache(t *testing.T) {
	fork := func(st *step.Step) { st.Task.Forked, st.Wire.Fresh = true, false }
	r := parentRig(t, "top-level")
	r.expect(r.subagent(fork), high, shift.Held, policy.NoteCache)

	r = newRig(t, "top-level", high)
	r.settings.Policy.Subagents = policy.SubagentsAuto
	r.prompt("medium work")
	r.expect(r.subagent(fork), medium, shift.Held, policy.NoteCache)

	r = parentRig(t, "with-input")
	r.expect(r.subagent(fork), low, shift.InBand, "")
}

func TestOnlyAnEasySubagentWithNoCacheTakesTheCheaperModel(t *testing.T) {
	const own, cheaper = "claude-opus-5-5", "claude-sonnet-5-5"
	for name, c := range map[string]struct {
		edit          func(*rig, *step.Step)
		model, reason string
	}{
		"easy":               {func(*rig, *step.Step) {}, cheaper, "for less"},
		"hard":               {func(r *rig, st *step.Step) { st.Text, r.settings.Policy.Ceiling = "high work", medium }, own, ""},
		"a named model":      {func(_ *rig, st *step.Step) { st.Task.NamesModel = true }, own, ""},
		"another model":      {func(_ *rig, st *step.Step) { st.Model = "claude-opus-5-6" }, "claude-opus-5-6", ""},
		"a fork":             {func(_ *rig, st *step.Step) { st.Task.Forked, st.Wire.Fresh = true, false }, own, "shares a cache"},
		"a door that cannot": {func(_ *rig, st *step.Step) { st.Wire.SwitchesModel = false }, own, "cannot be moved"},
		"auto":               {func(r *rig, _ *step.Step) { r.settings.Policy.Subagents = policy.SubagentsAuto }, own, ""},
		"shadow":             {func(r *rig, _ *step.Step) { r.settings.Policy.Mode = policy.Shadow }, own, ""},
	} {
		r := parentRig(t, own)
		r.settings.Policy.Subagents = policy.SubagentsModels
		first := r.subagent(func(st *step.Step) { c.edit(r, st) })
		next := r.subagent(func(st *step.Step) { c.edit(r, st); carriesOn(st) })
		if first.Model != c.model || next.Model != c.model || !strings.Contains(first.Reason, c.reason) {
			t.Errorf("%s: went to %s and %s (%s), want %s", name, first.Model, next.Model, first.Reason, c.model)
		}
	}
}

func TestAServiceIsAskedOnceAboutASubagent(t *testing.T) {
	for mode, sent := range map[policy.Mode]level.Level{policy.Enforce: low, policy.Shadow: high} {
		s := newServed(t, high)
		s.settings.Policy.Mode, s.settings.Policy.Subagents = mode, policy.SubagentsAuto
		s.base.Loop, s.base.Agent = step.Subagent, "a"
		first := s.ask(judge.Level("low"), typed("list the files"))
		next := s.send(called(fileRead("a.go", "package a")))
		if s.calls(1); first.Wanted != low || next.Wanted != low || first.Sent != sent || next.Sent != sent {
			t.Errorf("%s: got %+v and then %+v", mode, first, next)
		}
	}
}
