package api

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestAServerWithoutSkillsReadsNoFiles(t *testing.T) {
	for _, route := range []string{"prompts", "calls", "listings"} {
		request := httptest.NewRequest(http.MethodPost, "/v1/skills/"+route, strings.NewReader(`{"conversation": "c", "dir": "/"}`))
		request.Header.Set("Content-Type", "application/json")
		answer := httptest.NewRecorder()
		(&Server{Deadline: time.Minute}).Handler().ServeHTTP(answer, request)
		if answer.Code != http.StatusNotFound || !strings.Contains(answer.Body.String(), "private socket") {
			t.Errorf("%s: got %d %s", route, answer.Code, answer.Body)
		}
	}
}
