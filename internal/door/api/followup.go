package api

import (
	"context"
	"net"
	"net/http"
	"path/filepath"
	"sync"
)

// FollowUp is the answer to a turn that edited files. Both fields are empty when there is nothing to do.
type FollowUp struct {
	// Text is to be submitted as a prompt, whose step has follow_up set.
	Text string `json:"text,omitempty"`
	// Notice is for the user, never for the model.
	Notice string `json:"notice,omitempty"`
}

// followUps stands apart from the other routes: it runs a command, and takes as long as that does.
type followUps struct {
	run func(ctx context.Context, conversation, dir string) (string, error)
	// running holds a *context.CancelFunc by conversation.
	running sync.Map
}

func (s *Server) registerFollowUp(mux *http.ServeMux) {
	if s.FollowUp == nil {
		return
	}
	f := &followUps{run: s.FollowUp}
	mux.HandleFunc("POST /v1/conversations/{id}/follow-up", onSocket(f.post))
	mux.HandleFunc("DELETE /v1/conversations/{id}/follow-up", onSocket(f.cancel))
}

func onSocket(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, private := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr); !private {
			writeError(w, refuse(http.StatusNotFound, "unknown_route", "the check runs only for a client's private socket; use `effort solve`"))
			return
		}
		next(w, r)
	}
}

// post ends its check when the host hangs up, cancels, or posts again for the conversation.
func (f *followUps) post(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Dir string `json:"dir"`
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	if decode(r, &body) != nil || body.Dir != "" && !filepath.IsAbs(body.Dir) {
		writeError(w, invalid("send a JSON object, with dir an absolute path or left out"))
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	id := r.PathValue("id")
	if earlier, found := f.running.Swap(id, &cancel); found {
		(*earlier.(*context.CancelFunc))()
	}
	defer f.running.CompareAndDelete(id, &cancel)

	var answer FollowUp
	switch text, err := f.run(ctx, id, body.Dir); {
	case ctx.Err() != nil:
	case err != nil:
		answer.Notice = err.Error()
	default:
		answer.Text = text
	}
	writeJSON(w, http.StatusOK, answer)
}

func (f *followUps) cancel(w http.ResponseWriter, r *http.Request) {
	if running, found := f.running.Load(r.PathValue("id")); found {
		(*running.(*context.CancelFunc))()
	}
	writeJSON(w, http.StatusOK, FollowUp{})
}
