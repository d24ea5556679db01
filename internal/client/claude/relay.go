package claude

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"effort/internal/classify/model"
)

const (
	// errandWait is how long the mod's call for an errand is held open, well within the client's own limit.
	errandWait     = 20 * time.Second
	maxResultBytes = 1 << 20
)

// besideRelay adds the routes by which the mod takes the classifier's questions and brings back the replies.
func besideRelay(relay *model.Relay, api http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", api)
	mux.HandleFunc("POST /claude/errands", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), errandWait)
		defer cancel()
		errand, _ := relay.Next(ctx)          // one with no ID tells the mod to call again
		_ = json.NewEncoder(w).Encode(errand) // the client may have gone
	})
	mux.HandleFunc("POST /claude/release", func(w http.ResponseWriter, _ *http.Request) {
		relay.Release()
		_, _ = w.Write([]byte("{}"))
	})
	mux.HandleFunc("POST /claude/errands/{id}", func(w http.ResponseWriter, r *http.Request) {
		var result model.Result
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxResultBytes)).Decode(&result); err != nil {
			http.Error(w, "send one JSON object", http.StatusBadRequest)
			return
		}
		relay.Settle(r.PathValue("id"), result)
		_, _ = w.Write([]byte("{}"))
	})
	return mux
}
