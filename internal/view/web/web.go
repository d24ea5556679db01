// Package web serves the dashboard: pages drawn on the server, with no script and nothing from elsewhere.
package web

import (
	"bytes"
	"crypto/subtle"
	"embed"
	"html/template"
	"net/http"
	"strings"
	"time"

	"effort/internal/config"
	"effort/internal/door/listen"
	"effort/internal/store"
	"effort/internal/view/report"
)

//go:embed templates static
var files embed.FS

var headers = map[string]string{
	"Content-Security-Policy":      "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
	"Cache-Control":                "no-store",
}

// Dashboard shows a store.
type Dashboard struct {
	Config *config.Config
	Store  *store.Store
	// Token is the first segment of every path, and keeps the machine's other users out. A cookie would not:
	// browsers send it to every port of the host.
	Token string
	Now   func() time.Time
}

// Handler is the whole request path.
func (d *Dashboard) Handler() http.Handler {
	pages := template.Must(template.New("").Funcs(report.Phrases()).Funcs(drawing).ParseFS(files, "templates/*.html"))
	mux := http.NewServeMux()
	mux.Handle("GET /{token}/{$}", show(pages, "overview.html", d.overview))
	mux.Handle("GET /{token}/conversation", show(pages, "conversation.html", d.conversation))
	mux.Handle("GET /{token}/static/{file}", http.StripPrefix("/"+d.Token, http.FileServerFS(files)))
	return listen.Guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if token == "" || subtle.ConstantTimeCompare([]byte(token), []byte(d.Token)) != 1 {
			http.Error(w, "Open the whole address that `effort ui` printed. It changes each time the command starts.", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	}))
}

// problem is a failure with the status that it deserves.
type problem struct {
	status int
	error
}

func show(pages *template.Template, name string, build func(*http.Request) (any, *problem)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name, status := name, http.StatusOK
		data, failure := build(r)
		if failure != nil {
			name, status, data = "problem.html", failure.status, failure.Error()
		}
		var page bytes.Buffer
		if err := pages.ExecuteTemplate(&page, name, data); err != nil {
			http.Error(w, "effort could not draw this page ("+err.Error()+"): `effort report` has the same figures", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = page.WriteTo(w) // The reader may have left.
	}
}
