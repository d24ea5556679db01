package standin

import (
	"cmp"
	"net/http"
	"strings"
)

// Other hosts serve Chat Completions under these paths. Only they take the other spellings of the level.
const (
	openRouterBase = "/api/v1"
	localBase      = "/local/v1" // as llama.cpp and vLLM do, it hands chat_template_kwargs to the template
)

func (s *Server) routeChatHosts(mux *http.ServeMux) {
	for _, base := range []string{openRouterBase, localBase} {
		s.route(mux, "POST "+base+"/chat/completions", Chat, s.serveChat)
	}
}

// takeEffort reads the host's own spelling of the level. It refuses another host's, and two that disagree.
func (c *chatCall) takeEffort(r *Request) *refusal {
	for base, path := range map[string]string{openRouterBase: "reasoning.effort", localBase: "chat_template_kwargs.reasoning_effort"} {
		member, _, _ := strings.Cut(path, ".")
		stated := r.Get(path).Str
		switch {
		case r.Get(member).Exists() && !strings.HasPrefix(r.Path, base):
			return invalid("Unknown parameter: '%s'.", member).about(member, "unknown_parameter")
		case stated != "" && c.Effort != "" && stated != c.Effort:
			return invalid("'%s' and 'reasoning_effort' disagree.", path)
		}
		c.Effort = cmp.Or(stated, c.Effort)
	}
	return nil
}
