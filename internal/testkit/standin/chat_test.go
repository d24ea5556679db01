package standin

import (
	"net/http"
	"strings"
	"testing"
)

func TestChatRefusesWhatTheAPIRefuses(t *testing.T) {
	const user, called = `{"role":"user","content":"hi"}`, `{"role":"assistant","tool_calls":[{"id":"c"}]}`
	s := New(t)
	for rest, complaint := range map[string]string{
		`"gpt-5.5","messages":[` + user + `,` + called + `,{"role":"tool","tool_call_id":"c","content":""}]`: "",
		`"gpt-5.5","reasoning_effort":"max","messages":[` + user + `]`:                                       "does not support 'max'",
		`"gpt-6-sol","tools":[{}],"messages":[` + user + `]`:                                                 "Function tools",
		`"gpt-5.5","stream_options":{},"messages":[` + user + `]`:                                            "stream_options",
		`"gpt-5.5","messages":[` + called + `,` + user + `]`:                                                 "must be followed",
		`"gpt-5.5","messages":[{"role":"tool","content":""}]`:                                                "must be a response",
	} {
		request, _ := http.NewRequest(http.MethodPost, s.URL+"/v1/chat/completions", strings.NewReader(`{"model":`+rest+`}`))
		request.Header.Set("Authorization", "Bearer sk-dummy")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		all := s.Requests()
		if got := all[len(all)-1].Error; !strings.Contains(got, complaint) || (got == "") != (complaint == "") {
			t.Errorf("%s: got %q, want %q", rest, got, complaint)
		}
	}
}
