package gemini

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/testkit/habitstest"
	"effort/internal/wire"
)

const shellTool = "run_shell_command"

const flash = "/v1beta/models/gemini-3.8-flash:streamGenerateContent"

func read(t *testing.T, path, body string) wire.Request {
	t.Helper()
	r := httptest.NewRequest(http.MethodPost, path, nil)
	if strings.Contains(body, "<session_context>") {
		r.Header.Set("User-Agent", "GeminiCLI/0.61.0")
	}
	request, err := Dialect{habitstest.All}.Read(r, wire.NewScanner([]byte(body)))
	if err != nil {
		t.Fatal(err)
	}
	return request
}

func apply(request wire.Request, body string, edits ...wire.Edit) string {
	draft := request.Apply(edits, wire.Options{Model: catalog.Builtin().Lookup(request.Model(), time.Time{})})
	return string(slices.Concat(wire.Pieces([]byte(body), draft.Splices)...))
}

// cliBody is a request of Gemini CLI. Its history opens with the session's context and "fix it".
func cliBody(date string, contents ...string) string {
	first := fmt.Sprintf(`{"role":"user","parts":[{"text":"<session_context>\n%s\n- **Workspace Directories:**\n  - /src/app\n"},{"text":"fix it"}]}`, date)
	return `{"tools":[{"functionDeclarations":[]}],"generationConfig":{"thinkingConfig":{"thinkingLevel":"HIGH"}},"contents":[` +
		strings.Join(append([]string{first}, contents...), ",") + `]}`
}

func model(parts ...string) string {
	return `{"parts":[` + strings.Join(parts, ",") + `],"role":"model"}`
}
func user(parts ...string) string {
	return `{"parts":[` + strings.Join(parts, ",") + `],"role":"user"}`
}
func said(text string) string { return `{"text":` + wire.Quote(text) + `}` }

func answered(name, key, output string) string {
	return fmt.Sprintf(`{"functionResponse":{"id":"c1","name":%q,"response":{%q:%s}}}`, name, key, wire.Quote(output))
}

func TestApplyChangesOnlyTheLevelOrTheBudget(t *testing.T) {
	for _, c := range []struct {
		model, thinking string
		held            level.Level
		want            string
	}{
		{"gemini-3.8-flash", `"thinkingLevel" : "HIGH"`, level.Low, `"thinkingLevel" : "LOW"`},
		{"gemini-3.8-flash", `"thinking_level":"high"`, level.Medium, `"thinking_level":"MEDIUM"`},
		{"gemini-3.8-flash", `"thinkingLevel":"HIGH"`, level.Minimal, `"thinkingLevel":"HIGH"`},
		{"gemini-3.8-flash", `"includeThoughts":true`, level.Low, `"includeThoughts":true`},
		{"gemini-2.5-pro", `"thinking_budget":-1`, level.Medium, `"thinking_budget":4096`},
		{"gemini-2.5-pro", `"thinkingBudget":-1`, level.High, `"thinkingBudget":-1`},
		{"gemini-2.5-flash", `"thinkingBudget":8192`, level.Low, `"thinkingBudget":128`},
		{"gemini-2.5-flash", `"thinkingBudget":8192`, level.Max, `"thinkingBudget":24576`},
		{"gemini-2.5-flash", `"thinkingBudget":0`, level.High, `"thinkingBudget":0`},
		{"gemini-2.5-flash-lite", `"thinkingBudget":8192`, level.Low, `"thinkingBudget":512`},
		{"gemini-2.5-next", `"thinkingBudget":8192`, level.Low, `"thinkingBudget":512`},
	} {
		bare := `{"generation_config": {"thinking_config": {%s}}, "contents": {"parts": {"text": "hi"}}}`
		for path, form := range map[string]string{
			"/v1beta/models/" + c.model + ":generateContent": bare,
			"/v1internal:streamGenerateContent":              `{"request": ` + bare + `, "model": "` + c.model + `"}`,
			"/v1beta/models/" + c.model + ":countTokens":     `{"generateContentRequest": ` + bare + `}`,
		} {
			body := fmt.Sprintf(form, c.thinking)
			edits := []wire.Edit{{Kind: wire.TopLevel, Model: c.model, Level: c.held}, {Kind: wire.TopLevel, Model: "other", Level: level.XHigh}}
			if got := apply(read(t, path, body), body, edits...); got != fmt.Sprintf(form, c.want) {
				t.Errorf("%s held at %s: %s, want %s", path, c.held, got, c.want)
			}
		}
	}
}

func TestVerbosityGoesLastInTheSystemInstructionOnce(t *testing.T) {
	edit, added := wire.Edit{Kind: wire.SystemText, Text: wire.VerbosityText(1)}, said(wire.VerbosityText(1))
	for system, want := range map[string]string{
		``: `,"systemInstruction":{"parts":[` + added + `]}`,
		`,"systemInstruction":{"parts":[{"text":"a"}]}`: `,"systemInstruction":{"parts":[{"text":"a"},` + added + `]}`,
		`,"system_instruction":{"parts":{"text":"a"}}`:  `,"system_instruction":{"parts":[{"text":"a"},` + added + `]}`,
		`,"system_instruction":null`:                    `,"system_instruction":{"parts":[` + added + `]}`,
		`,"cachedContent":"cachedContents/1"`:           `,"cachedContent":"cachedContents/1"`,
	} {
		const start = `{"contents":[{"parts":[{"text":"hi"}]}]`
		body := start + system + "}"
		for range 2 {
			if body = apply(read(t, flash, body), body, edit); body != start+want+"}" {
				t.Errorf("from %q: %s", system, body)
			}
		}
	}
}

func TestStepTellsTypedTextFromInjected(t *testing.T) {
	call := model(said("Running."), `{"functionCall":{"id":"c1","name":"glob","args":{}}}`)
	for name, c := range map[string]struct {
		contents []string
		want     step.Step
	}{
		"first prompt": {nil, step.Step{Kind: step.Prompt, Text: "fix it"}},
		"attached file": {
			[]string{model(said("Fix"), said("ed.")), user(said("Here is the user's editor context")), user(said("see @a"), said("\n"+"--- Content from referenced files ---"), said("ultrathink"), said("--- End of content ---"))},
			step.Step{Kind: step.Prompt, Text: "see @a", PreviousPrompt: "fix it", PreviousAnswer: "Fixed."},
		},
		"nudge": {[]string{model(said("Next")), user(said("Please continue."))}, step.Step{Kind: step.Unknown}},
		"steering": {
			[]string{call, user(said("User steering update:\n<user_input>\nuse tabs\n</user_input>\nInternal"), answered("glob", "output", ""))},
			step.Step{Kind: step.Continuation, Messages: []string{"use tabs"}, Reply: "Running.", PreviousPrompt: "fix it", PreviousAnswer: "Running."},
		},
	} {
		st := read(t, flash, cliBody("Monday", c.contents...)).Step()
		got := step.Step{Kind: st.Kind, Text: st.Text, Messages: st.Messages, Reply: st.Reply, PreviousPrompt: st.PreviousPrompt, PreviousAnswer: st.PreviousAnswer}
		if diff := cmp.Diff(c.want, got); diff != "" || st.Dir != "/src/app" || st.Loop != step.Main {
			t.Errorf("%s: %s in %q: %s", name, st.Loop, st.Dir, diff)
		}
	}
}

func TestToolResultsOfTheCLI(t *testing.T) {
	wrapped := func(s string) string {
		return "<untrusted_context>\n" + s + "\nProcess Group PGID: 7\n</untrusted_context>"
	}
	for _, c := range []struct {
		name, args, key, output string
		want                    step.Result
		source                  string
	}{
		{shellTool, `"command":"make"`, "output", wrapped("Output: " + strings.Repeat("long\n", 9000) + "Exit Code: 2"), step.Failed, ""},
		{shellTool, `"command":"make"`, "output", wrapped("Output: a\nExit Code: 1\nwas expected"), step.OK, ""},
		{shellTool, `"command":"grep a b"`, "output", wrapped("Output: (empty)\nExit Code: 1"), step.Excused, ""},
		{shellTool, `"command":"make"`, "error", "[Operation Cancelled] Reason: User denied execution.", step.Excused, ""},
		{shellTool, `"command":"make"`, "output", "Command moved to background (PID: 7).", step.Unclear, ""},
		{"read_file", `"file_path":"a.go"`, "output", "package a\nExit Code: 1", step.OK, "a.go"},
		{"read_file", `"file_path":"a.go"`, "error", "File not found", step.Excused, ""},
		{"grep_search", `"pattern":"a"`, "output", "No matches found for pattern", step.OK, ""},
		{"web_fetch", ``, "error", "500", step.Failed, ""},
	} {
		result := answered(c.name, c.key, c.output)
		call := fmt.Sprintf(`{"functionCall":{"id":"c1","name":%q,"args":{%s}}}`, c.name, c.args)
		tools := read(t, flash, cliBody("Monday", model(call), user(result, result))).Step().Tools
		if len(tools) != 1 || tools[0].Result != c.want || tools[0].Source != c.source || tools[0].Output == "" {
			t.Errorf("%s %.60q: %.200v, want one that is %s", c.name, c.output, tools, c.want)
		}
	}
}

func watch(stream string) wire.Reply {
	var reply wire.Reply
	_, _ = (&wire.Stream{Event: Dialect{}.Watch(nil, &reply)}).Write([]byte(stream))
	return reply
}

func TestAReplyIsFoundAgainHoweverTheCLIRewritesItsHistory(t *testing.T) {
	const call = `"functionCall":{"name":"glob","args":{"pattern":"*.go","limit":1.0}}`
	const renamed = `{"functionCall":{"args":{"limit":1,"pattern":"*.go"},"name":"glob","id":"synth_1"},"thoughtSignature":"` + fillerSignature + `"}`
	chunk := func(part, rest string) string { return `{"candidates":[{"content":` + model(part) + rest + `}]}` }
	called := watch("data: " + chunk(`{`+call+`,"thoughtSignature":"c2ln"}`, `,"finishReason":"STOP"`) + "\n\n")
	spoke := watch("[" + chunk(`{"text":"hm","thought":true}`, "") + "," + chunk(said("\nAll "), "") + "," + chunk(said("good.\n"), `,"finishReason":"STOP"`) + "]")

	result, masked := answered("glob", "output", "a.go"), answered("glob", "output", "<tool_output_masked>")
	first := read(t, flash, cliBody("Monday")).History().Next
	for name, body := range map[string]string{
		"live":    cliBody("Monday", model(`{`+call+`,"thoughtSignature":"c2ln"}`), user(result), model(said("\nAll good.\n")), user(said("more"))),
		"resumed": cliBody("Friday", model(renamed), user(masked), user(masked), model(`{"text":"hm","thought":true}`, said("All good.")), user(said("more"))),
	} {
		history := read(t, flash, body).History()
		for i, reply := range []wire.Reply{called, spoke} {
			known := func(mark wire.Hash) bool { return slices.Contains(reply.Marks, mark) }
			if history.Replies[i] != first || !slices.ContainsFunc(history.Marks(i), known) {
				t.Errorf("%s: reply %d is lost", name, i)
			}
		}
	}
}

func TestUsageCountsThoughtsAsOutputAndCachedTokensOnce(t *testing.T) {
	reply := watch(`data: {"response":{"candidates":[{"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":100,` +
		`"cachedContentTokenCount":80,"candidatesTokenCount":5,"thoughtsTokenCount":30,"toolUsePromptTokenCount":2}}}` + "\r\n\r\n")
	if want := (step.Usage{Input: 22, CacheRead: 80, Output: 35, Reasoning: 30}); reply.Usage != want || !reply.Done {
		t.Errorf("got %+v, want %+v and done", reply, want)
	}
}

func TestEachLoginGoesToOneOfGooglesHosts(t *testing.T) {
	for path, want := range map[string]string{
		flash:                        apiOrigin,
		"/v1internal:loadCodeAssist": codeAssistOrigin,
		"/v1beta1/publishers/google/models/m:countTokens":                 "https://aiplatform.googleapis.com",
		"/v1/projects/p/locations/us-central1/publishers/google/models/m": "https://us-central1-aiplatform.googleapis.com",
		"/v1/projects/p/locations/eu/publishers/google/models/m":          "https://aiplatform.eu.rep.googleapis.com",
		"/v1/projects/p/locations/example.com%23/publishers/google":       "https://aiplatform.googleapis.com",
	} {
		if got := Provider.Locate(httptest.NewRequest(http.MethodPost, path, nil)); got.Origin != want || got.Path != path {
			t.Errorf("%s goes to %+v, want %s", path, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(cliBody("Monday", model(`{"functionCall":{"name":"a","args":{"b":"c"}}}`), user(answered("a", "error", "no"))))
	f.Add(`{"request":{"contents":{"parts":{"text":"a"}},"systemInstruction":{"parts":[]},"generationConfig":{"thinkingConfig":{"thinkingBudget":-1}}}}`)
	f.Add(`{"continuationToken":"YQ==","contents":[{"role":"model","parts":[{}]}],"system_instruction":null}`)
	f.Fuzz(func(t *testing.T, body string) {
		watch(body)
		r := httptest.NewRequest(http.MethodPost, flash, nil)
		r.Header.Set("User-Agent", []string{"GeminiCLI", "sdk"}[len(body)%2])
		request, err := Dialect{habitstest.All}.Read(r, wire.NewScanner([]byte(body)))
		if err != nil {
			return
		}
		request.Step()
		for i := range request.History().Replies {
			request.History().Marks(i)
		}
		if got := apply(request, body); got != body {
			t.Fatalf("with no edits it became %s", got)
		}
		edited := apply(request, body, wire.Edit{Kind: wire.TopLevel, Model: request.Model(), Level: level.Low}, wire.Edit{Kind: wire.SystemText, Text: "a"})
		if wire.Valid([]byte(body)) && !wire.Valid([]byte(edited)) {
			t.Fatalf("the edits broke it: %s", edited)
		}
	})
}
