package listen

import (
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Guard refuses what a web page could send to a loopback port: a request under a foreign name, which is
// how DNS rebinding arrives, and one that another origin's page made.
func Guard(next http.Handler) http.Handler {
	next = GuardOrigin(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
			Refuse(w, "effort refuses this Host header: address it as localhost or 127.0.0.1")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// GuardOrigin is Guard for a server that asks for a token. A load balancer may give it any name, and a page that
// rebinds one has no token.
func GuardOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if IsFromAnotherOrigin(r) {
			Refuse(w, "effort refuses requests from other origins' web pages: call it from a program, with no Origin header")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// IsLoopback reports whether a host, without its port, can only mean this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// IsFromAnotherOrigin reports whether a browser says that another origin's page made the request.
func IsFromAnotherOrigin(r *http.Request) bool {
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
			return true
		}
	}
	// A browser leaves Origin out of a plain GET, and still says where it came from.
	site := r.Header.Get("Sec-Fetch-Site")
	return site == "cross-site" || site == "same-site"
}

// Refuse answers 403 in a shape that every provider's clients can show.
func Refuse(w http.ResponseWriter, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusForbidden)
	_ = json.NewEncoder(w).Encode(map[string]any{
		"type":  "error",
		"error": map[string]string{"type": "permission_error", "message": message},
	})
}
