package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
)

// The embedded classifier picks low for the first and high or more for the second.
var chorePrompt, hardPrompt = "commit this", "why does this deadlock under load?"

// newToken returns a user's token, and the flag that lets it in.
func newToken(w *harness.World, user string) (token, flag string) {
	made := gjson.Parse(w.Effort("token", user, "--json").OK().Stdout)
	return made.Get("token").Str, "--tokens=" + user + "=" + made.Get("hash").Str
}

// talker is a client at high that streams, and keeps its own history.
type talker struct {
	name, token string
	// claude speaks Messages with signed thinking and a session id. The others speak Responses, and send no id.
	claude  bool
	history []string
}

// statusError is an answer other than 200.
type statusError struct {
	status int
	body   string
}

func (e statusError) Error() string { return fmt.Sprintf("status %d: %s", e.status, e.body) }

// ask leaves the history as it was unless the whole reply arrives. The provider sees the tag as X-Test.
func (c *talker) ask(ctx context.Context, base, prompt, tag string) error {
	items := append(slices.Clip(c.history), fmt.Sprintf(`{"role":"user","content":%q}`, prompt))
	system := c.name + strings.Repeat(" Be brief.", 2000)
	url, last, read := base+"/t/"+c.token+"/v1/responses", "response.completed", responsesItems
	body := `{"model":"gpt-6.1-sol","stream":true,"store":false,"include":["reasoning.encrypted_content"],"reasoning":{"effort":"high"},"instructions":%q,"input":[%s]}`
	header := http.Header{"Authorization": {"Bearer sk-dummy"}}
	if c.claude {
		url, last, read = base+"/v1/messages", "message_stop", messagesItems
		body = `{"model":"claude-opus-5-5","stream":true,"max_tokens":32000,"cache_control":{"type":"ephemeral"},"output_config":{"effort":"high"},"system":%q,"messages":[%s]}`
		header = http.Header{"X-Api-Key": {"sk-dummy"}, "Anthropic-Version": {"2023-06-01"}, "X-Effort-Token": {c.token}, "X-Claude-Code-Session-Id": {c.name}}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(fmt.Sprintf(body, system, strings.Join(items, ","))))
	if err != nil {
		return err
	}
	request.Header = header
	header.Set("Content-Type", "application/json")
	header.Set("X-Test", tag)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode != http.StatusOK:
		return statusError{response.StatusCode, string(text)}
	case err != nil || !strings.Contains(string(text), last):
		return io.ErrUnexpectedEOF
	}
	var events []gjson.Result
	for line := range strings.Lines(string(text)) {
		if data, found := strings.CutPrefix(line, "data: "); found {
			events = append(events, gjson.Parse(data))
		}
	}
	c.history = slices.Concat(items, read(events))
	return nil
}

func responsesItems(events []gjson.Result) (items []string) {
	for _, event := range events {
		if event.Get("type").Str == "response.output_item.done" {
			items = append(items, event.Get("item").Raw)
		}
	}
	return items
}

func messagesItems(events []gjson.Result) []string {
	var blocks []map[string]string
	for _, event := range events {
		if start := event.Get("content_block.type"); start.Exists() {
			blocks = append(blocks, map[string]string{"type": start.Str})
			if start.Str == "thinking" {
				blocks[len(blocks)-1]["thinking"] = ""
			}
		}
		for _, field := range []string{"text", "thinking", "signature"} {
			if piece := event.Get("delta." + field); piece.Exists() {
				blocks[len(blocks)-1][field] += piece.Str
			}
		}
	}
	message, _ := json.Marshal(map[string]any{"role": "assistant", "content": blocks})
	return []string{string(message)}
}
