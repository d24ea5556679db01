package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"effort/internal/classify"
	"effort/internal/router/step"
	"effort/internal/support/redact"
)

const (
	chatRoute     = "/chat/completions"
	messagesRoute = "/messages"
	maxReplyBytes = 1 << 20
	// wordTokens stops a small model that rambles. thinkingTokens is for the makers whose models may think first.
	wordTokens     = 8
	thinkingTokens = 512
	// Anything shorter is a placeholder such as "none", and removing it would only damage the text.
	shortestRealKey = 8
)

// A redirect would take the key and the prompt to a host that the user never named.
var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Host is an Asker for a server that speaks OpenAI's Chat Completions or Anthropic's Messages.
type Host struct {
	// URL is the server's base, or the whole address of its route.
	URL *url.URL
	// Model may be empty for a server that has only one.
	Model string
	// Key is the value of the variable KeyName. With no name, no key is sent.
	KeyName string
	Key     redact.Secret
}

func (h Host) endpoint() string {
	base := strings.TrimRight(h.URL.String(), "/")
	if strings.HasSuffix(base, chatRoute) || strings.HasSuffix(base, messagesRoute) {
		return base
	}
	if strings.Trim(h.URL.Path, "/") == "" {
		base += "/v1"
	}
	if h.is("api.anthropic.com") {
		return base + messagesRoute
	}
	return base + chatRoute
}

func (h Host) is(name string) bool { return strings.EqualFold(h.URL.Hostname(), name) }

func (h Host) takesMessages() bool { return strings.HasSuffix(h.endpoint(), messagesRoute) }

func (h Host) key() string { return strings.Trim(string(h.Key), "\"' \t\r\n") }

// Name implements Asker.
func (h Host) Name() string { return cmp.Or(h.Model, "the model") + " at " + h.endpoint() }

// Check implements Asker.
func (h Host) Check() *classify.Failure {
	switch key := h.key(); {
	case h.KeyName != "" && key == "":
		return setupFailuref("no API key", "The classifier has no key, because %s is empty. Set it, or change classifier_key_name.", h.KeyName)
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return setupFailuref("bad key", "The key in %s has a space or another character that no key has. Copy it again.", h.KeyName)
	default:
		return nil
	}
}

// Request implements Asker.
func (h Host) Request(q Question) (address string, body []byte) {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	// No pattern knows the shape of every server's keys, but this one is known outright.
	if key := h.key(); len(key) >= shortestRealKey {
		q.Prompt = strings.ReplaceAll(q.Prompt, key, redact.Mark)
	}
	messages := []message{{"system", q.System}, {"user", q.Prompt}}
	fields := map[string]any{"messages": messages}
	switch {
	case h.takesMessages():
		fields["system"], fields["messages"], fields["max_tokens"] = q.System, messages[1:], thinkingTokens
	case h.is("api.openai.com"):
		// Its reasoning models refuse max_tokens and a temperature.
		fields["max_completion_tokens"] = thinkingTokens
	default:
		fields["max_tokens"], fields["temperature"] = wordTokens, 0
	}
	if h.Model != "" {
		fields["model"] = h.Model
	}
	body, _ = json.Marshal(fields) // it holds only strings and numbers
	return h.endpoint(), body
}

// Ask implements Asker.
func (h Host) Ask(ctx context.Context, q Question) (Reply, error) {
	if failure := h.Check(); failure != nil {
		return Reply{}, failure
	}
	address, body := h.Request(q)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return Reply{}, fmt.Errorf("build the request: %w", err)
	}
	h.sign(request.Header)
	response, err := httpClient.Do(request)
	if err != nil {
		return Reply{}, h.unreached(ctx)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	switch status := response.StatusCode; {
	case err != nil:
		return Reply{}, h.unreached(ctx)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return Reply{}, failuref("key rejected", "The classifier at %s wants a valid key (http %d). Set classifier_key_name to the variable that holds one.", h.URL.Host, status)
	case status != http.StatusOK:
		return Reply{}, refused(status)
	}
	return h.read(gjson.ParseBytes(text))
}

func (h Host) sign(header http.Header) {
	header.Set("Content-Type", "application/json")
	name, value := "Authorization", "Bearer "+h.key()
	if h.takesMessages() {
		header.Set("Anthropic-Version", "2023-06-01")
		name, value = "X-Api-Key", h.key()
	}
	if h.key() != "" {
		header.Set(name, value)
	}
}

func (h Host) unreached(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return failuref("unreachable", "The classifier at %s cannot be reached. Check that it is running, its certificate, and classifier_url.", h.URL.Host)
}

func (h Host) read(body gjson.Result) (Reply, error) {
	count := func(path string) int { return int(body.Get("usage." + path).Int()) }
	reply := Reply{Model: cmp.Or(body.Get("model").Str, h.Model)}
	switch {
	case body.Get("content").IsArray():
		reply.Text = body.Get(`content.#(type=="text").text`).Str
		reply.Usage = step.Usage{
			Input: count("input_tokens"), Output: count("output_tokens"),
			CacheWrite: count("cache_creation_input_tokens"), CacheRead: count("cache_read_input_tokens"),
		}
	case body.Get("choices").IsArray():
		cached := count("prompt_tokens_details.cached_tokens")
		reply.Text = body.Get("choices.0.message.content").Str
		reply.Usage = step.Usage{Input: count("prompt_tokens") - cached, CacheRead: cached, Output: count("completion_tokens")}
	default:
		return reply, failuref("bad answer", "The reply from %s is not a model's. Check classifier_url.", h.URL.Host)
	}
	return reply, nil
}
