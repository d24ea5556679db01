package dialog

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"effort/internal/client/habit"
	"effort/internal/router/step"
	"effort/internal/testkit/habitstest"
	"effort/internal/wire"
)

var (
	claudeCode = http.Header{"X-Claude-Code-Session-Id": {"s"}}
	opencode   = http.Header{"X-Session-Id": {"ses_1"}}
	pi         = http.Header{"User-Agent": {"pi/1.10.0 (linux)"}}
)

func scan(t *testing.T, messages ...string) *Dialog {
	t.Helper()
	d, s := &Dialog{Clients: habitstest.All}, wire.NewScanner([]byte("["+strings.Join(messages, ",")+"]"))
	if !d.Scan(s) || s.Close() != nil {
		t.Fatalf("cannot scan %s", messages)
	}
	return d
}

// user makes a message of blocks. What is not JSON is a text block.
func user(blocks ...string) string {
	for i, block := range blocks {
		if block[0] != '{' {
			blocks[i] = `{"type":"text","text":` + wire.Quote(block) + `}`
		}
	}
	return `{"role":"user","content":[` + strings.Join(blocks, ",") + `]}`
}

func calling(name, input string) string {
	return fmt.Sprintf(`{"role":"assistant","content":[{"type":"text","text":"Looking."},{"type":"tool_use","id":"t","name":%q,"input":%s}]}`, name, input)
}

func toolResult(output string, failed bool) string {
	return fmt.Sprintf(`{"type":"tool_result","tool_use_id":"t","content":%s,"is_error":%t}`, wire.Quote(output), failed)
}

const answer = `{"role":"assistant","content":"Done."}`

func TestHashesIgnoreOnlyWhatClientsChange(t *testing.T) {
	plain := scan(t, `{"role":"user","content":"hi"}`, answer, user(`{"type":"tool_result","tool_use_id":"t","content":"out"}`))
	changed := scan(t,
		user(`{"text":"hi", "type":"text","cache_control":{"type":"ephemeral"}}`), `{"role":"system","content":"a countdown"}`,
		`{"role":"assistant","content":[{"type":"thinking","thinking":"","signature":"x"},{"type":"text","text":"Done.","citations":null}]}`,
		user(`{"type":"tool_result","tool_use_id":"t","content":[{"type":"text","text":"out","cache_control":{}}]}`))
	if plain.History.Next != changed.History.Next || !slices.Equal(plain.History.Replies, changed.History.Replies) {
		t.Error("the same history has two hashes")
	}
	if other := scan(t, user("hi"), answer, user(`{"type":"tool_result","tool_use_id":"t","content":"OUT"}`)); other.History.Next == plain.History.Next {
		t.Error("two histories have the same hash")
	}
	if marks := changed.History.Marks(0); len(marks) == 0 || slices.Contains(marks, plain.History.Marks(0)[0]) {
		t.Error("a signed reply is known by its text")
	}
}

func TestTheTailSaysWhatARequestAnswers(t *testing.T) {
	const reminder, midTurn = "<system-reminder>think hard</system-reminder>", "The user sent a new message while you were working:" + "\nalso this"
	ran, fine := calling("Bash", `{"command":"ls"}`), toolResult("", false)
	for name, c := range map[string]struct {
		messages []string
		want     step.Step
	}{
		"reminders":     {[]string{user(reminder, "<command-name>/effort</command-name>", reminder+"\ngo")}, step.Step{Kind: step.Prompt, Text: "go"}},
		"an image":      {[]string{user(`{"type":"image"}`)}, step.Step{Kind: step.Prompt}},
		"only injected": {[]string{user(reminder)}, step.Step{Kind: step.Unknown}},
		"a notice": {
			[]string{user("<system-reminder>\n[SYSTEM NOTIFICATION] done</system-reminder>")},
			step.Step{Kind: step.Notification, Text: "[SYSTEM NOTIFICATION] done"},
		},
		"a skill": {
			[]string{user("<command-message>x</command-message><command-name>/x</command-name><command-args>now</command-args>", "think hard")},
			step.Step{Kind: step.Prompt, Text: "/x now", Skill: "x"},
		},
		"a skill's tool":  {[]string{ran, user(fine, "think hard")}, step.Step{Kind: step.Continuation}},
		"mid-turn":        {[]string{ran, user(fine, midTurn)}, step.Step{Kind: step.Continuation, Messages: []string{"also this"}}},
		"inside a result": {[]string{ran, user(toolResult("x\n"+reminderTag+midTurn+reminderEnd, false))}, step.Step{Kind: step.Continuation, Messages: []string{"also this"}}},
		"an interruption": {
			[]string{ran, user(fine, "[Request interrupted by user for tool use]", "stop")},
			step.Step{Kind: step.Prompt, Text: "stop", Interrupted: true},
		},
		"plan mode": {[]string{user("plan"), `{"role":"system","content":"Plan mode is active."}`}, step.Step{Kind: step.Prompt, Text: "plan", PlanMode: true}},
		"a plan": {
			[]string{calling("ExitPlanMode", "{}"), user(toolResult("User has approved your plan.\n## Approved Plan:\nDo it", false))},
			step.Step{Kind: step.Prompt, Text: "Do it", Approved: true},
		},
	} {
		st := scan(t, append([]string{user("first"), answer}, c.messages...)...).Step(Call{Request: habit.Request{Header: claudeCode}, Flags: true})
		got := step.Step{
			Kind: st.Kind, Text: st.Text, Skill: st.Skill, Messages: st.Messages, Interrupted: st.Interrupted, PlanMode: st.PlanMode, Approved: st.Approved,
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if st.HasNewInput() && st.PreviousPrompt != "first" {
			t.Errorf("%s: the previous prompt is %q", name, st.PreviousPrompt)
		}
	}
}

func TestLoopsAreToldApartWithAndWithoutHints(t *testing.T) {
	for _, c := range []struct {
		header       http.Header
		prompt, want string
	}{
		{claudeCode, "hi", "claude s main "},
		{claudeCode, "CRITICAL: Respond with TEXT ONLY.", "claude s side "},
		{claudeCode, "[SUGGESTION MODE: guess]", "claude s side "},
		{http.Header{"X-Claude-Code-Request-Class": {"auxiliary"}}, "hi", "  side "},
		{http.Header{"X-Claude-Code-Request-Class": {"main"}}, "[SUGGESTION MODE: typed]", "  main "},
		{http.Header{"X-Claude-Code-Session-Id": {"s"}, "X-Claude-Code-Agent-Id": {"a"}}, "hi", "claude s subagent a"},
		{http.Header{"X-Session-Id": {"ses_2"}, "X-Parent-Session-Id": {"ses_1"}}, "hi", "opencode ses_1 subagent ses_2"},
		{opencode, "Generate a title for this conversation:", "opencode ses_1 side "},
	} {
		st := scan(t, user(c.prompt)).Step(Call{Request: habit.Request{Header: c.header}})
		if got := fmt.Sprintf("%s %s %s %s", st.Client, st.Conversation, st.Loop, st.Agent); got != c.want {
			t.Errorf("%v %q: got %q, want %q", c.header, c.prompt, got, c.want)
		}
	}
}

func TestEachClientsWayOfShowingAFailure(t *testing.T) {
	const noFlags, flags = false, true
	for _, c := range []struct {
		header         http.Header
		flags, flagged bool
		tool, output   string
		want           step.Result
	}{
		{claudeCode, flags, true, "Bash", "Exit code 1\nboom", step.Failed},
		{claudeCode, flags, false, "Bash", "Exit code 1 is what it printed", step.OK},
		{claudeCode, flags, true, "Bash", "This command requires approval", step.Excused},
		{claudeCode, flags, true, "Edit", "String not found", step.Excused},
		{claudeCode, flags, true, "mcp__db__query", "no such table", step.Failed},
		{opencode, flags, false, "bash", "boom", step.Unclear},
		{opencode, flags, false, "invalid", "The arguments provided to the tool are invalid: x", step.Excused},
		{opencode, noFlags, false, "read", "File not found: x", step.Excused},
		{pi, noFlags, false, "bash", strings.Repeat("a line of output\n", 9000) + "\nCommand exited with code 2", step.Failed},
		{pi, noFlags, false, "bash", "fine", step.OK},
		{nil, flags, false, "run", "fine", step.OK},
		{nil, noFlags, false, "run", "fine", step.Unclear},
		{nil, noFlags, false, "run", "Exit code: 0\nfine", step.OK},
	} {
		st := scan(t, user("go"), calling(c.tool, `{"command":"make"}`), user(toolResult(c.output, c.flagged))).Step(Call{Request: habit.Request{Header: c.header}, Flags: c.flags})
		if tool := st.Tools[0]; tool.Result != c.want || tool.Input != "make" || len(tool.Output) > 2*step.MaxOutput {
			t.Errorf("%s %s %.30q: got %s for %q, want %s", st.Client, c.tool, c.output, tool.Result, tool.Input, c.want)
		}
	}
}

func TestAReadIsEvidence(t *testing.T) {
	system := wire.Parse([]byte(`"Hello.\n - Primary working directory: C:\\src\n - More"`))
	st := scan(t, user("go"), calling("Read", `{"file_path":"a.go"}`), user(toolResult("package a", false))).Step(Call{Request: habit.Request{System: system}, Flags: true})
	want := []step.Tool{{Name: "Read", Input: "a.go", Result: step.OK, Output: "package a", ReadOnly: true, Source: "a.go"}}
	if !slices.Equal(st.Tools, want) || st.Reply != "Looking." || st.Dir != `C:\src` {
		t.Errorf("got %+v", st)
	}
}
