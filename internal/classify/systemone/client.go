package systemone

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"effort/internal/classify"
	"effort/internal/door/listen"
	"effort/internal/support/redact"
)

// Hosted Jev is the default service.
const (
	DefaultURL   = "https://api.typesafe.ai"
	DefaultModel = "jev-latest"

	// hostedTokenPrice is its list price in dollars, as of November 2026. Output is free.
	hostedTokenPrice = 0.042 / 1e6
)

const (
	route         = "/v1/systemone"
	maxReplyBytes = 1 << 20
	maxModelName  = 80
	// Anything shorter is a placeholder such as "none", and removing it would only damage the text.
	shortestRealKey = 8
)

// A redirect would take the key and the prompt to a host that the user never named.
var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Client calls one model on one server. It is safe for concurrent use.
type Client struct {
	// URL is the server's base, or the whole address of its route.
	URL   *url.URL
	Model string
	Key   Key
	// Refusal, when set, is the answer to every call, and nothing is sent.
	Refusal *classify.Failure
}

// Endpoint returns the address that requests are posted to.
func (c *Client) Endpoint() string {
	base := strings.TrimRight(c.URL.String(), "/")
	// Cloudflare serves the protocol under the model's own path.
	if strings.HasSuffix(base, route) || strings.Contains(c.URL.Path, "/ai/run/") {
		return base
	}
	return strings.TrimSuffix(base, "/v1") + route
}

// Body returns the bytes that Ask would post. It fails for a request that some server would refuse.
func (c *Client) Body(request Request) ([]byte, error) {
	body, err := encode(object{{"model", c.Model}, {"state", request.State}, {"questions", wireQuestions(request.Questions)}})
	if err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	// No pattern knows the shape of every server's keys, but this one is known outright.
	if key, _ := c.Key.read(); len(key) >= shortestRealKey {
		body = bytes.ReplaceAll(body, []byte(key), []byte(redact.Mark))
	}
	tooMany := func(q Question) bool { return len(q.Options) > MaxOptions }
	if len(body) > MaxBodyBytes || len(request.Questions) > MaxQuestions || slices.ContainsFunc(request.Questions, tooMany) {
		failure := tooLarge()
		failure.Local = true
		return nil, failure
	}
	return body, nil
}

// Check reports what is wrong with the setup, if anything, and sends nothing.
func (c *Client) Check() *classify.Failure {
	_, failure := c.authorise()
	return failure
}

func (c *Client) authorise() (string, *classify.Failure) {
	if c.Refusal != nil {
		return "", c.Refusal
	}
	key, failure := c.Key.read()
	if failure == nil && key == "" && !listen.IsLoopback(c.URL.Hostname()) {
		failure = c.Key.missing()
	}
	return key, failure
}

// Ask makes one attempt, for as long as the context allows. An error is a *classify.Failure unless the fault is
// the caller's.
func (c *Client) Ask(ctx context.Context, request Request) (Reply, error) {
	body, err := c.Body(request)
	if err != nil {
		return Reply{}, err
	}
	return c.post(ctx, body)
}

func (c *Client) post(ctx context.Context, body []byte) (Reply, error) {
	key, failure := c.authorise()
	if failure != nil {
		return Reply{}, failure
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Endpoint(), bytes.NewReader(body))
	if err != nil {
		return Reply{}, fmt.Errorf("build the request: %w", err)
	}
	request.Header.Set("Content-Type", "application/json")
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return Reply{}, c.unreached(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	switch {
	case err != nil:
		return Reply{}, c.unreached(err)
	case response.StatusCode != http.StatusOK:
		return Reply{}, c.refused(response.StatusCode, text, key != "")
	}
	return c.readReply(text)
}

type wireReply struct {
	Model   string
	Answers map[string]json.RawMessage
	Usage   struct {
		InputTokens int `json:"input_tokens"`
		Cost        float64
	}
	// Result is Cloudflare's envelope.
	Result *wireReply
}

func (c *Client) readReply(text []byte) (Reply, error) {
	var wire wireReply
	// A field of another type is skipped, and text that is not JSON leaves no answers.
	_ = json.Unmarshal(text, &wire)
	if wire.Result != nil {
		wire = *wire.Result
	}
	if len(wire.Answers) == 0 {
		return Reply{}, c.badAnswer("holds no answers")
	}
	reply := Reply{
		Model: redact.Excerpt(cmp.Or(wire.Model, c.Model), maxModelName), InputTokens: wire.Usage.InputTokens,
		Cost: wire.Usage.Cost, answers: wire.Answers,
	}
	if reply.Cost == 0 && IsHosted(c.URL) {
		reply.Cost = float64(reply.InputTokens) * hostedTokenPrice
	}
	return reply, nil
}

// IsHosted reports whether an address is that of the default service.
func IsHosted(address *url.URL) bool {
	return strings.EqualFold(address.Scheme+"://"+address.Host, DefaultURL)
}
