package responses

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/testkit/habitstest"
	"effort/internal/wire"
)

func body(items ...string) string {
	return `{"model":"m","reasoning":{"effort":"high"},"input":[` + strings.Join(items, ",") + `]}`
}

func said(role, text string) string { return fmt.Sprintf(`{"role":%q,"content":%q}`, role, text) }

func tagged(text, turn, tag string) string {
	return fmt.Sprintf(`{"role":"user","content":[{"text":%q}],%q:{"turn_id":%q,"content_item_kinds":[%q]}}`, text, metadataKey, turn, tag)
}

const (
	aCall    = `{"type":"function_call","call_id":"c","name":"sh","arguments":"{\"cmd\":\"make\"}","` + metadataKey + `":{"turn_id":"t1"}}`
	aFailure = `{"type":"function_call_output","call_id":"c","output":"Exit code: 2\nOutput:\n"}`
	anUpdate = `{"type":"configuration_update","reasoning":{"effort":"low"}}`
)

func read(text string) (wire.Request, error) {
	return Dialect{habitstest.All}.Read(httptest.NewRequest(http.MethodPost, "/v1/responses", nil), wire.NewScanner([]byte(text)))
}

func TestStep(t *testing.T) {
	first, failed := said("user", "first"), []step.Tool{{Name: "sh", Input: "make", Result: step.Failed, Output: "Exit code: 2\nOutput:\n"}}
	cases := map[string]struct {
		items []string
		want  step.Step
	}{
		"injected parts are not the prompt": {
			[]string{said("developer", "<collaboration_mode># Plan Mode\n"), said("user", "<environment_context><cwd>/a&amp;b</cwd>"), tagged("rules", "", "agents_md.instructions"), first},
			step.Step{Kind: step.Prompt, Text: "first", Dir: "/a&b", PlanMode: true}},
		"a typed tag is the prompt": {
			[]string{first, said("assistant", "done"), tagged("<skill> is what?", "t2", "user.text")},
			step.Step{Kind: step.Prompt, Text: "<skill> is what?", PreviousPrompt: "first", PreviousAnswer: "done"}},
		"a trailing update hides nothing": {
			[]string{first, aCall, aFailure, anUpdate},
			step.Step{Kind: step.Continuation, Tools: failed, ClientLevel: level.Low}},
		"a message typed mid-turn": {
			[]string{first, aCall, aFailure, tagged("also", "t1", "user.text")},
			step.Step{Kind: step.Continuation, Tools: failed, Messages: []string{"also"}, PreviousPrompt: "first"}},
		"a prompt after a failed turn": {
			[]string{first, aCall, aFailure, tagged("again", "t2", "user.text")},
			step.Step{Kind: step.Prompt, Text: "again", PreviousPrompt: "first"}},
		"an interruption": {
			[]string{first, aCall, aFailure, said("user", "<turn_aborted>"), said("user", "no")},
			step.Step{Kind: step.Prompt, Text: "no", Interrupted: true, PreviousPrompt: "first"}},
		"queued prompts": {
			[]string{first, said("user", "second")},
			step.Step{Kind: step.Prompt, Text: "first\n\nsecond", Queued: []string{"first", "second"}}},
		"a compaction mid-turn starts no turn": {
			[]string{first, `{"type":"compaction"}`}, step.Step{Kind: step.Unknown}},
		"a request to compact": {
			[]string{first, `{"type":"compaction_trigger"}`}, step.Step{Kind: step.Unknown, Loop: step.Side}},
		"a notification": {
			[]string{first, said("assistant", "done"), said("user", "<subagent_notification>x")},
			step.Step{Kind: step.Notification, Text: "<subagent_notification>x", PreviousPrompt: "first", PreviousAnswer: "done"}},
	}
	for name, c := range cases {
		request, err := read(body(c.items...))
		if err != nil {
			t.Fatal(name, err)
		}
		got := request.Step()
		c.want.ID, c.want.Wire, c.want.Model, c.want.ClientLevel = got.ID, got.Wire, "m", c.want.ClientLevel.Or(level.High)
		if c.want.Loop == "" {
			c.want.Loop = step.Main
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestToolResults(t *testing.T) {
	const script = `text(await tools.exec_command({cmd:"make"}))`
	for _, c := range []struct {
		script string
		output []string
		want   step.Result
	}{
		{"", []string{"Chunk ID: 1\nProcess exited with code 0\nOutput:\nExit code: 1"}, step.OK},
		{"", []string{"Process running with session ID 3\nOutput:\nExit code: 1"}, step.Unclear},
		{"", []string{`{"output":"x","metadata":{"exit_code":1}}`}, step.Failed},
		{"", []string{"boom\n\nCommand exited with code 1"}, step.Failed},
		{"", []string{"exec command rejected by user"}, step.Excused},
		{script, []string{"Script completed", `{"exit_code":1,"output":""}`}, step.Failed},
		{script, []string{"Script completed", `{"exit_code":0,"output":"{\"exit_code\":1}"}`}, step.OK},
		{script, []string{"Script completed", "boom"}, step.Unclear},
		{script, []string{"Script failed", "Script error:\nError: bad"}, step.Failed},
		{script, []string{"Script failed", "Script error:\napply_patch verification failed: x"}, step.Excused},
	} {
		call, parts := aCall, []string{}
		if c.script != "" {
			call = fmt.Sprintf(`{"name":"sh","input":%q}`, c.script)
		}
		for _, text := range c.output {
			parts = append(parts, fmt.Sprintf(`{"text":%q}`, text))
		}
		got := Tools(wire.Parse([]byte(call)), wire.Parse([]byte(`{"output":[`+strings.Join(parts, ",")+`]}`)))
		if len(got) != 1 || got[0] != (step.Tool{Name: "sh", Input: "make", Result: c.want, Output: strings.Join(c.output, "\n")}) {
			t.Errorf("%q gave %v, want %s", c.output, got, c.want)
		}
	}
}

func FuzzEditsKeepABodyValid(f *testing.F) {
	f.Add(body(said("user", "a"), aCall, aFailure, anUpdate))
	f.Add(body(aCall, tagged("b", "t", "user.text"), `{"type":"configuration_update","text":{}}`))
	f.Add(`{"model":"m","input":"hi","reasoning":{"effort":"low"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		request, err := read(text)
		if err != nil {
			return
		}
		request.Step()
		history := request.History()
		edits := []wire.Edit{{Kind: wire.TopLevel, Model: request.Model(), Level: level.Max}}
		for _, at := range append([]wire.Hash{history.Next}, history.Replies...) {
			edits = append(edits, wire.Edit{Kind: wire.InHistory, Model: request.Model(), Level: level.Max, At: at})
		}
		edited := bytes.Join(wire.Pieces([]byte(text), request.Apply(edits, wire.Options{}).Splices), nil)
		if wire.Valid([]byte(text)) && !wire.Valid(edited) {
			t.Fatalf("%s became %s", text, edited)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	output := fmt.Sprintf(`{"type":"function_call_output","call_id":"c","output":%q}`, strings.Repeat("\tfmt.Println(\"a line of a source file\", value)\n", 80))
	for _, size := range []int{100 << 10, 1 << 20, 10 << 20} {
		data := []byte(body(said("user", "first"), strings.Repeat(aCall+","+output+",", size/len(aCall+output))+said("user", "next")))
		r := httptest.NewRequest(http.MethodPost, "/v1/responses", nil)
		b.Run(fmt.Sprint(size>>10, "KB"), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				request, err := Dialect{habitstest.All}.Read(r, wire.NewScanner(data))
				if err != nil {
					b.Fatal(err)
				}
				request.Step()
			}
		})
	}
}

func TestALevelIsAddedOnlyWhereCodexLeftItOut(t *testing.T) {
	const added = `,"reasoning":{"effort":"high"}`
	for _, c := range []struct {
		originator, before, after string
		byDefault                 level.Level
	}{
		{"codex_cli_rs", "", added, level.Low},
		{"codex_cli_rs", `,"reasoning":null`, added, level.Low},
		{"codex_cli_rs", `,"reasoning":{"effort":null}`, added, level.Low},
		{"codex_cli_rs", `,"reasoning":{"summary":"auto"}`, `,"reasoning":{"summary":"auto","effort":"high"}`, level.Low},
		{"codex_cli_rs", `,"reasoning":{"effort":"disabled"}`, `,"reasoning":{"effort":"disabled"}`, level.Low},
		{"codex_cli_rs", "", "", level.Unset},
		{"an-sdk", "", "", level.Low},
	} {
		const shape = `{"model":"m","input":"hi"%s}`
		call, text := httptest.NewRequest(http.MethodPost, "/v1/responses", nil), fmt.Appendf(nil, shape, c.before)
		call.Header.Set("Originator", c.originator)
		request, err := Dialect{habitstest.All}.Read(call, wire.NewScanner(text))
		if err != nil {
			t.Fatal(err)
		}
		held := []wire.Edit{{Kind: wire.TopLevel, Model: "m", Level: level.High}}
		draft := request.Apply(held, wire.Options{Model: catalog.Model{Default: c.byDefault}})
		if got := string(bytes.Join(wire.Pieces(text, draft.Splices), nil)); got != fmt.Sprintf(shape, c.after) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
