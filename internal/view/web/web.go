// Package web serves the dashboard: pages that are drawn on the server and load nothing from elsewhere.
// They work without their one script, which keeps them up to date.
package web

import (
	"bytes"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"effort/internal/config"
	"effort/internal/door/listen"
	"effort/internal/measure/audit"
	"effort/internal/store"
	"effort/internal/view/report"
)

//go:embed templates static
var files embed.FS

var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	// With no-referrer, a browser would hide the origin of our own forms too.
	"Referrer-Policy":        "same-origin",
	"X-Content-Type-Options": "nosniff",
	"Cache-Control":          "no-store",
}

// Dashboard shows a store.
type Dashboard struct {
	// Config is read again for every page.
	Config *config.Config
	Store  *store.Store
	// Token is the first segment of every path, and keeps the machine's other users out. A cookie would not:
	// browsers send it to every port of the host.
	Token string
	Now   func() time.Time
	// Audit reads the user's past conversations. No page waits for it. It is nil if they are on another machine.
	Audit func(*config.Config) (audit.Audit, error)

	pages *template.Template
	audit slow[audit.Audit]
	// trials has one for each period. slowRuns counts the runs of these and of the audit that have ended.
	trials   *lru.Cache[string, *slow[report.Trial]]
	slowRuns atomic.Int64
}

// Handler is the whole request path.
func (d *Dashboard) Handler() http.Handler {
	d.pages = template.Must(template.New("").Funcs(report.Phrases()).Funcs(drawing).ParseFS(files, "templates/*.html"))
	d.trials, _ = lru.New[string, *slow[report.Trial]](trialsKept) // Only a size below one is an error.
	mux := http.NewServeMux()
	mux.Handle("GET /{token}/{$}", d.show("overview.html", d.overview))
	mux.Handle("GET /{token}/conversations", d.show("conversations.html", d.conversations))
	mux.Handle("GET /{token}/conversation", d.show("conversation.html", d.conversation))
	mux.Handle("GET /{token}/corrections", d.show("corrections.html", d.corrections))
	mux.Handle("GET /{token}/{other}", d.show("", func(*http.Request, frame) (any, error) {
		return nil, problem{http.StatusNotFound, errors.New("the dashboard has no page at this address")}
	}))
	mux.Handle("POST /{token}/correct", d.act(d.correct))
	mux.Handle("POST /{token}/forget", d.act(d.forget))
	mux.Handle("POST /{token}/audit", d.act(d.auditAgain))
	mux.HandleFunc("GET /{token}/version", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, d.version(r)) })
	mux.Handle("GET /{token}/static/{file}", http.StripPrefix("/"+d.Token, http.FileServerFS(files)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		if reason := d.refusal(r); reason != "" {
			http.Error(w, reason, http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// refusal says why a request may not come in, if it may not.
func (d *Dashboard) refusal(r *http.Request) string {
	token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	// The site that holds a link learns nothing of the page that it opens.
	followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate" && r.Header.Get("Sec-Fetch-Dest") == "document"
	switch {
	case !listen.IsLoopback((&url.URL{Host: r.Host}).Hostname()):
		return "The dashboard refuses this Host name. Open it as localhost or 127.0.0.1."
	case listen.IsFromAnotherOrigin(r) && !followsLink:
		return "Pages of other origins can link to the dashboard, but cannot read it or change anything."
	case token == "" || subtle.ConstantTimeCompare([]byte(token), []byte(d.Token)) != 1:
		return "Open the whole address that `effort ui` printed. It changes each time the command starts."
	default:
		return ""
	}
}

// version changes whenever a page may have. The clock stands in for the settings, corrections and ages.
func (d *Dashboard) version(r *http.Request) string {
	const tick = 30 * time.Second
	end, _ := d.Store.End(r.Context()) // The page itself names a store that fails.
	return fmt.Sprint(end, "-", d.slowRuns.Load(), "-", d.Now().Truncate(tick).Unix())
}

// problem is an error with the status that it deserves. Any other is the server's.
type problem struct {
	status int
	error
}

func (d *Dashboard) show(name string, build func(*http.Request, frame) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f, err := d.newFrame(r)
		var page any
		if err == nil {
			page, err = build(r, f)
		}
		if err != nil {
			d.fail(w, f, "This page cannot be shown", err)
			return
		}
		d.draw(w, http.StatusOK, name, page)
	}
}

// act makes a change, and sends the reader to the page that shows it.
func (d *Dashboard) act(change func(*http.Request, frame) (next string, err error)) http.HandlerFunc {
	const largestForm = 16 << 10
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, largestForm)
		f, err := d.newFrame(r)
		if unread := r.ParseForm(); unread != nil {
			err = problem{http.StatusBadRequest, unread}
		}
		var next string
		if err == nil {
			next, err = change(r, f)
		}
		if err != nil {
			d.fail(w, f, "Nothing was changed", err)
			return
		}
		w.Header().Set("Location", next)
		w.WriteHeader(http.StatusSeeOther)
	}
}

func (d *Dashboard) fail(w http.ResponseWriter, f frame, heading string, err error) {
	status := http.StatusInternalServerError
	if p, is := errors.AsType[problem](err); is {
		status = p.status
	}
	f.Title, f.Source = heading, ""
	d.draw(w, status, "problem.html", struct {
		frame
		Message string
	}{f, err.Error()})
}

func (d *Dashboard) draw(w http.ResponseWriter, status int, name string, data any) {
	var page bytes.Buffer
	if err := d.pages.ExecuteTemplate(&page, name, data); err != nil {
		http.Error(w, "effort could not draw this page ("+err.Error()+"): `effort report` has the same figures", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // The reader may have left.
}
