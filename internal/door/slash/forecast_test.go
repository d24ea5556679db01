package slash_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"effort/internal/door/slash"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

func (r rig) decide(st step.Step) {
	st.Conversation, st.Kind, st.Model, st.ClientLevel = "c", step.Prompt, "claude-opus-5-5", level.Medium
	r.app.Router.Decide(r.t.Context(), st)
}

func (r rig) run(name, args string) slash.Reply {
	return r.runner.Run(r.t.Context(), slash.Request{Conversation: "c", Name: name, Args: args, Turn: slash.Idle})
}

func TestOnResumesTheModeThatOffInterrupted(t *testing.T) {
	for configured, own := range map[string]string{"enforce": "Shadow", "shadow": "Enforce"} {
		r := newRig(t, "mode = '"+configured+"'")
		r.route(own)
		r.route("off")
		r.route("off")
		r.route("on", own+" mode")
	}
}

func TestOfTwoFloorsWithNoPromptTheHigherHolds(t *testing.T) {
	r := newRig(t, "")
	r.run("effort-max", "")
	if reply := r.run("effort-low", ""); !strings.Contains(reply.Text, "stays at max") {
		t.Errorf("the reply is %q", reply.Text)
	}
	r.prompt(level.Max)
	r.run("effort-low", "")
	r.prompt(level.Low)
}

func TestACueIsShownAsAFloorOnlyWhereItActs(t *testing.T) {
	for mode, want := range map[string]string{"shadow": "medium, from /effort-medium", "enforce": `xhigh, from "ultrathink"`} {
		r := newRig(t, "mode = '"+mode+"'")
		r.route("low")
		r.decide(step.Step{Text: "/effort-medium ultrathink"})
		r.route("", "Minimum: "+want, "The minimum of "+want)
		view, err := r.runner.View(t.Context(), "c", slash.Running)
		if err != nil || !strings.Contains(view.Status, strings.Replace(want, ", from ", " (", 1)) {
			t.Errorf("%s: the status line is %q, %v", mode, view.Status, err)
		}
	}
}

func TestASubagentIsToldWhatHoldsForItsOwnLoop(t *testing.T) {
	r := newRig(t, "mode = 'enforce'\n[phases.deep]\neffort = 'high'\nmodel = 'sonnet'\n")
	r.route("low")
	r.decide(step.Step{Loop: step.Subagent, Agent: "a"})
	reply := r.runner.Route(t.Context(), slash.Call{Conversation: "c", Agent: "a", Phase: "deep"})
	if strings.Contains(reply.Text, "overrides") || !strings.Contains(reply.Text, "fixed when it starts") {
		t.Errorf("the reply is %q", reply.Text)
	}
}

func TestTheManualsCommandsAndPhasesAreTheRealOnes(t *testing.T) {
	content, err := os.ReadFile("../../../docs/everyday.md")
	if err != nil {
		t.Fatal(err)
	}
	page, r := string(content), newRig(t, "")
	commands := regexp.MustCompile("`/route ?([^`]*)`").FindAllStringSubmatch(page, -1)
	if len(commands) == 0 {
		t.Error("the page shows no command")
	}
	for _, match := range commands {
		if reply := r.run("route", match[1]); reply.Failed {
			t.Errorf("%s: %s", match[0], reply.Text)
		}
	}
	for name, phase := range policy.DefaultPhases() {
		if !regexp.MustCompile("(?m)^\\| `" + phase.Level.String() + "` \\|.*`" + name + "`").MatchString(page) {
			t.Errorf("the page does not list %s at %s", name, phase.Level)
		}
	}
}

func TestNoPickIsPromisedOnAModelThatTakesNoEffort(t *testing.T) {
	r := newRig(t, "mode = 'enforce'\nmodel_switch = true")
	st := step.Step{Conversation: "c", Kind: step.Prompt, Model: "claude-opus-5-5", ClientLevel: level.Medium, Wire: step.Wire{SwitchesModel: true}}
	r.app.Router.Finish(t.Context(), r.app.Router.Decide(t.Context(), st).Record, step.Outcome{Status: 200, Usage: step.Usage{Input: 1000}})
	if reply := r.run("route", "claude-haiku-4-5"); !strings.Contains(reply.Text, "goes to claude-haiku-4-5 with no effort setting") {
		t.Errorf("the reply is %q", reply.Text)
	}
}

func TestTheStatusLineGivesALevel(t *testing.T) {
	r := newRig(t, "mode = 'enforce'")
	for _, c := range []struct {
		route string
		turn  slash.Turn
		want  string
	}{
		{"clear", slash.Idle, "last turn at medium"},
		{"clear", slash.Running, "this turn at medium"},
		{"high", slash.Idle, "next turn at high (your /route)"},
		{"high", slash.Running, "this turn at medium, high wanted (your /route)"},
		{"clear", slash.Idle, "last turn at medium"},
		{"shadow", slash.Idle, "last turn at medium · shadow mode"},
		{"off", slash.Idle, "off for this conversation"},
	} {
		r.route(c.route)
		if view, err := r.runner.View(t.Context(), "c", c.turn); err != nil || view.Status != c.want {
			t.Errorf("%+v: got %q, %v", c, view.Status, err)
		}
	}
}
