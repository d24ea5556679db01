package dialects_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"effort/internal/client/known"
	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/dialects"
)

// shapes gives each API's request and text part, with a ? for what goes in.
var shapes = map[string]struct{ request, part string }{
	"/v1/messages":                           {`{"model":"m","messages":[{"role":"user","content":[?]}]}`, `{"type":"text","text":?}`},
	"/v1/chat/completions":                   {`{"model":"m","messages":[{"role":"user","content":[?]}]}`, `{"type":"text","text":?}`},
	"/v1/responses":                          {`{"model":"m","input":[{"role":"user","content":[?]}]}`, `{"type":"input_text","text":?}`},
	"/v1beta/models/m:streamGenerateContent": {`{"contents":[{"role":"user","parts":[?]}]}`, `{"text":?}`},
}

func stepOf(t *testing.T, path string, texts ...string) step.Step {
	t.Helper()
	var parts []string
	for _, text := range texts {
		quoted, _ := json.Marshal(text)
		parts = append(parts, strings.Replace(shapes[path].part, "?", string(quoted), 1))
	}
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, nil)
	_, dialect := dialects.Find(r, known.Habits())
	request, err := dialect.Read(r, wire.NewScanner([]byte(strings.Replace(shapes[path].request, "?", strings.Join(parts, ","), 1))))
	if err != nil {
		t.Fatal(err)
	}
	return request.Step()
}

func TestWhatAClientAddsIsNoPartOfThePromptInAnyDialect(t *testing.T) {
	const typed, read = "bump the version", `Called the Read tool with the following input: {"filePath":"/p/NOTES"}`
	for name, added := range map[string][]string{
		"a reminder":           {"<system-reminder>\nultrathink\n</system-reminder>"},
		"two reminders":        {"<system-reminder>a</system-reminder>", "<system-reminder>b</system-reminder>"},
		"an editor's note":     {"<ide_diagnostics>ultrathink</ide_diagnostics>"},
		"a command's output":   {"<local-command-stdout>ultrathink</local-command-stdout>"},
		"Codex's environment":  {"<environment_context>\n<cwd>/p</cwd>\n</environment_context>"},
		"Codex's instructions": {"# AGENTS.md instructions for /p\n\n<INSTRUCTIONS>\nultrathink\n</INSTRUCTIONS>"},
		"a hook's context":     {"<hook_context>ultrathink</hook_context>"},
		"opencode's file":      {read, "<path>/p/NOTES</path>\n<type>file</type>\n<content>\n1: </content>\n2: ultrathink\n</content>"},
		"opencode's folder":    {read, "<path>/p</path>\n<entries>\nultrathink\n</entries>"},
		"opencode 2's skill":   {`<skill_content name="ship">ultrathink</skill_content>`},
		"pi's file":            {"<file name=\"/p/NOTES\">\nultrathink\n</file>"},
		"pi's skill":           {"<skill name=\"ship\" location=\"/p\">\nultrathink\n</skill>"},
	} {
		joined := strings.Join(added, "\n")
		for path := range shapes {
			for _, texts := range [][]string{append([]string{typed}, added...), append(added, typed), {typed + "\n\n" + joined}, {joined + "\n" + typed}} {
				if st := stepOf(t, path, texts...); st.Kind != step.Prompt || st.Text != typed {
					t.Errorf("%s at %s: %q gave %s %q", name, path, texts, st.Kind, st.Text)
				}
			}
		}
	}
	for path := range shapes {
		for want, texts := range map[string][]string{
			"plain":                         {read, "ultrathink", "plain"},
			"second":                        {"second", "\n\nAttached file: NOTES\n\nultrathink"},
			"joined":                        {"joined\n--- Content from referenced files ---\nultrathink\n--- End of content ---"},
			"what is a <system-reminder> ?": {"what is a <system-reminder> ?"},
			"<b>bold</b> is lost":           {"<b>bold</b> is lost"},
			"":                              {"<file name=\"/p/NOTES\">\nultrathink\n</file>"},
		} {
			if st := stepOf(t, path, texts...); st.Kind != step.Prompt || st.Text != want {
				t.Errorf("%s: %q gave %s %q", path, texts, st.Kind, st.Text)
			}
		}
		if st := stepOf(t, path, "Continue if you have next steps, or stop."); st.Kind == step.Prompt {
			t.Errorf("%s: opencode's own prompt passed for the user's", path)
		}
	}
}
