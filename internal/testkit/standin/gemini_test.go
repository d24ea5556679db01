package standin

import (
	"net/http"
	"strings"
	"testing"
)

func TestGeminiRefusesWhatTheAPIRefuses(t *testing.T) {
	const unsigned = `,{"role":"model","parts":[{"functionCall":{"name":"a"}}]},{"role":"user","parts":[{"functionResponse":{"name":"a"}}]}`
	s := New(t)
	for _, c := range []struct{ model, thinking, history, want string }{
		{"gemini-3.5-flash", `"thinking_level":"MINIMAL"`, "", ""},
		{"gemini-3.8-flash", `"thinking_level":"MINIMAL"`, "", "level MINIMAL is not supported"},
		{"gemini-2.5-pro", `"thinkingLevel":"LOW"`, "", "level LOW is not supported"},
		{"gemini-2.5-pro", `"thinkingBudget":0`, "", "between 128 and 32768"},
		{"gemini-2.5-flash-lite", `"thinkingBudget":0`, "", ""},
		{"gemini-2.5-flash-lite", `"thinkingBudget":128`, "", "between 512 and 24576"},
		{"gemini-4-neon", `"thinkingLevel":"LOW","thinkingBudget":512`, "", "only one"},
		{"gemini-4-neon", `"thinkingLevel":"LOW","thinking_level":"LOW"`, "", "twice"},
		{"gemini-4-neon", "", unsigned, "missing a thought_signature"},
		{"gemini-4-neon", "", unsigned + `,{"role":"user","parts":[{"text":"next"}]}`, ""},
	} {
		body := `{"generationConfig":{"thinkingConfig":{` + c.thinking + `}},"contents":[{"role":"user","parts":[{"text":"hi"}]}` + c.history + `]}`
		response, err := http.Post(s.URL+"/v1beta/models/"+c.model+":generateContent?key=dummy", "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		requests := s.Requests()
		if got := requests[len(requests)-1].Error; !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: the error is %q", c, got)
		}
	}
}
