package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// ChatGPTAccount is the account that the stand-in's ChatGPT backend knows.
const ChatGPTAccount = "acct_standin"

const chatGPTBase = "/backend-api/codex"

func (r *Request) viaChatGPT() bool { return strings.HasPrefix(r.Path, chatGPTBase) }

// routeChatGPT serves the account check without which Codex makes no model call under a ChatGPT login.
func (s *Server) routeChatGPT(mux *http.ServeMux) {
	s.route(mux, "/backend-api/wham/accounts/check", func(x *exchange) {
		x.sendJSON(http.StatusOK, object{
			"default_account_id": ChatGPTAccount,
			"account_ordering":   []string{ChatGPTAccount},
			"accounts": []object{{
				"id": ChatGPTAccount, "plan_type": "pro", "structure": "personal",
				"workspace_backend_origin": "https://workspace.invalid", "account_routing_override": "NO_CONSTRAINT",
			}},
		})
	})
}

// checkOpenAILogin refuses a login at the other login's endpoint, so a proxy that mixes them up is caught.
func checkOpenAILogin(r *Request) *refusal {
	chatGPTLogin := r.Header.Get("Chatgpt-Account-Id") != ""
	switch {
	case !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer "):
		return &refusal{status: http.StatusUnauthorized, message: "Missing bearer or basic authentication in header"}
	case chatGPTLogin && !r.viaChatGPT():
		return &refusal{status: http.StatusUnauthorized, message: "You have insufficient permissions for this operation. Missing scopes: api.responses.write."}
	case !chatGPTLogin && r.viaChatGPT():
		return &refusal{status: http.StatusUnauthorized, message: "Could not parse your authentication token. Please try signing in again."}
	default:
		return nil
	}
}

// setCodexHeaders reports both rate-limit windows as half over.
func setCodexHeaders(h http.Header, r *Request) {
	h.Set("X-Codex-Turn-State", cmp.Or(r.Header.Get("X-Codex-Turn-State"), fmt.Sprintf("turn_%d", r.Number)))
	for name, window := range map[string]time.Duration{"Primary": 5 * time.Hour, "Secondary": 7 * 24 * time.Hour} {
		h.Set("X-Codex-"+name+"-Used-Percent", fmt.Sprint(r.quotaUsed))
		h.Set("X-Codex-"+name+"-Window-Minutes", fmt.Sprint(window.Minutes()))
		h.Set("X-Codex-"+name+"-Reset-At", fmt.Sprint(r.Time.Add(window/2).Unix()))
	}
}
