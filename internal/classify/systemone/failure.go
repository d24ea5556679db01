package systemone

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"effort/internal/classify"
)

// Every failure is worded here. None quotes a server's reply, which can echo the prompt or the key.

func failuref(brief, format string, args ...any) *classify.Failure {
	return &classify.Failure{Brief: brief, Advice: fmt.Sprintf(format, args...)}
}

// setupFailuref is for a mistake that stops a request from being made.
func setupFailuref(brief, format string, args ...any) *classify.Failure {
	failure := failuref(brief, format, args...)
	failure.Local = true
	return failure
}

func (c *Client) who() string { return "The classifier at " + c.URL.Host }

func (c *Client) unreached(err error) *classify.Failure {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return setupFailuref("cancelled", "The question to the classifier was cancelled. Ask again.")
	case errors.Is(err, context.DeadlineExceeded):
		return failuref("timeout", "%s did not answer in time. Check the service, or raise systemone_timeout.", c.who())
	case untrusted:
		return failuref("bad certificate", "%s has a certificate that this machine does not trust. Check systemone_url.", c.who())
	default:
		return failuref("unreachable", "%s cannot be reached. Check that it is running, and check systemone_url.", c.who())
	}
}

// Jev and Ollama report too much input with a 400, and llama.cpp with a 500.
var saysTooLarge = regexp.MustCompile(`(?i)max_tokens_exceeded|too (large|long)|context (length|size|window)|batch size`)

func (c *Client) refused(status int, body []byte, sentKey bool) *classify.Failure {
	brief := fmt.Sprintf("http %d", status)
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch {
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		return failuref("redirect", "%s answered with a redirect, which is never followed. Set systemone_url to the final address.", c.who())
	case denied && sentKey:
		return failuref("key rejected", "%s rejected the key (%s). Check the one in %s.", c.who(), brief, c.Key.Source())
	case denied:
		return failuref("no API key", "%s wants a key (%s). Set %s or systemone_key_file.", c.who(), brief, c.Key.Name)
	case status == http.StatusPaymentRequired:
		return failuref(brief, "%s says that the account has no credit. Add some, or use --classifier embedded.", c.who())
	case status == http.StatusTooManyRequests:
		return failuref(brief, "%s is limiting requests (%s). Wait, or send fewer with systemone_ensemble = false.", c.who(), brief)
	case status == http.StatusRequestEntityTooLarge,
		(status == http.StatusBadRequest || status == http.StatusInternalServerError) && saysTooLarge.Match(body):
		return tooLarge()
	case status == http.StatusNotFound || status == http.StatusNotImplemented:
		return failuref(brief, "%s has no such route or model (%s). Check systemone_url and systemone_model.", c.who(), brief)
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return failuref(brief, "%s is failing (%s). It will be asked again; `effort status` shows how it fares.", c.who(), brief)
	default:
		return failuref(brief, "%s refused the request (%s). Check systemone_model; `effort pick --dry-run` shows what is sent.", c.who(), brief)
	}
}

func tooLarge() *classify.Failure {
	return failuref("state too large", "The request is too large for the classifier. Lower systemone_budget, or give the server a longer context.")
}

func (c *Client) badAnswer(fault string) *classify.Failure {
	return failuref("bad answer", "%s sent a reply that %s. Check that systemone_url and systemone_model name a System One model.", c.who(), fault)
}
