package proxy

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/internal/config"
)

// parrot is an upstream that gives whatever reply it is told to, and keeps the last body.
type parrot struct{ reply, got string }

func (p *parrot) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	p.got = string(body)
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(p.reply))}, err
}

// An api is a dialect at high. Its request takes the history, and its reply what the model said.
type api struct{ path, request, reply, level string }

var (
	messagesAPI = api{messagesPath, `{"model":"claude-opus-5-5",` + atHigh + `"messages":[%s]}`,
		`{"type":"message","id":"msg_1","content":%s}`, "output_config.effort"}
	chatAPI = api{"/v1/chat/completions", `{"model":"gpt-5.5","reasoning_effort":"high","messages":[%s]}`,
		`{"choices":[{"message":%s}]}`, "reasoning_effort"}
	responsesAPI = api{"/v1/responses", `{"model":"gpt-6-astra","reasoning":{"effort":"high"},"input":[%s]}`,
		`{"output":[%s]}`, "reasoning.effort"}
)

func modelSays(content string) string { return `{"role":"assistant","content":` + content + `}` }

func signed(text string) string {
	return fmt.Sprintf(`[{"type":"thinking","thinking":"","signature":"same"},{"type":"text","text":%q}]`, text)
}

func TestAnEditFollowsItsOwnConversationHoweverTheReplyIsEchoed(t *testing.T) {
	item := func(text string) string {
		return fmt.Sprintf(`{"id":"same","role":"assistant","content":[{"type":"output_text","text":%q}]}`, text)
	}
	calling := func(text string) string { return modelSays(`"` + text + `","tool_calls":[{"id":"call_0"}]`) }
	for _, c := range []struct {
		name  string
		api   api
		named bool
		// The first of each pair is the edited conversation's.
		replies, echoes [2]string
	}{
		{"one signature", messagesAPI, false, [2]string{signed("a"), signed("b")}, [2]string{modelSays(signed("a")), modelSays(signed("b"))}},
		{"one item id", responsesAPI, false, [2]string{item("a"), item("b")}, [2]string{item("a"), item("b")}},
		{"one call id", chatAPI, false, [2]string{calling("a"), calling("b")}, [2]string{calling("a"), calling("b")}},
		{"one reply", messagesAPI, true, [2]string{signed("a"), signed("a")}, [2]string{modelSays(signed("a")), modelSays(signed("a"))}},
		{"trimmed", chatAPI, false, [2]string{modelSays(`"\n\na\n"`), modelSays(`"b"`)}, [2]string{modelSays(`"a"`), modelSays(`"b"`)}},
		{"joined", messagesAPI, false, [2]string{`[{"type":"text","text":"a"},{"type":"text","text":"c"}]`, signed("b")},
			[2]string{modelSays(`"a\nc"`), modelSays(`"b"`)}},
		{"rewritten", chatAPI, true, [2]string{modelSays(`"a"`), modelSays(`"b"`)}, [2]string{modelSays(`"x"`), modelSays(`"x"`)}},
	} {
		for _, restarts := range []bool{false, true} {
			t.Run(fmt.Sprint(c.name, restarts), func(t *testing.T) {
				upstream := &parrot{}
				r := newRig(t, Options{Transport: upstream})
				send := func(who int, history ...string) (body string) {
					headers := []string{"X-Effort-Bypass", fmt.Sprint(who == 1)}
					if c.named {
						headers = append(headers, "X-Session-Id", fmt.Sprint("session-", who))
					}
					body = fmt.Sprintf(c.api.request, strings.Join(history, ","))
					r.post(c.api.path, body, headers...)
					return body
				}
				for who, reply := range c.replies {
					upstream.reply = fmt.Sprintf(c.api.reply, reply)
					send(who, userSays("medium one"))
				}
				if restarts {
					r.restart()
				}
				if body := send(1, userSays("medium one"), c.echoes[1], userSays("medium two")); upstream.got != body {
					t.Errorf("the other conversation went out as %s", upstream.got)
				}
				send(0, userSays("medium one"), c.echoes[0], userSays("medium two"))
				if last := r.lastRecord(); gjson.Get(upstream.got, c.api.level).Str != "medium" || last.Changed {
					t.Errorf("the held level was lost: %s, %s", last.Delivery, upstream.got)
				}
			})
		}
	}
}

func TestAnUnreadableStoreRefusesOnlyAConversationThatMayHaveAMarker(t *testing.T) {
	r := newMessagesRig(t, "inband=on")
	plain, marked := r.messenger(signingModel), r.messenger(signingModel)
	plain.send("high", userSays("high one"))
	marked.send("high", userSays("high two"))
	marked.send("high low", userSays("low three"))
	r.stop()
	path := config.PathsIn(r.home).Store()
	r.must(os.WriteFile(path, bytes.Repeat([]byte("junk"), 4096), 0o600))
	r.restart("inband=on")

	plain.send("high", userSays("low four"))
	refused := func(m messenger) bool {
		return r.post(messagesPath, m.body(userSays("low five")), m.headers...).status == http.StatusServiceUnavailable
	}
	if !refused(marked) {
		t.Error("signed thinking went out without its marker")
	}
	lists, err := filepath.Glob(path + ".*")
	r.must(err)
	r.must(os.WriteFile(lists[0], []byte("junk"), 0o600))
	if !refused(marked) {
		t.Error("a damaged list of places was believed")
	}
}

func TestAThreadKeepsItsTopLevelOverARestart(t *testing.T) {
	upstream := &parrot{}
	r := newRig(t, Options{Transport: upstream})
	send := func(thread, prompt, id, want string) (conversation string) {
		t.Helper()
		upstream.reply = `{"type":"message","id":"` + id + `","content":` + signed(id) + `,"usage":{"input_tokens":90000}}`
		const body = `{"model":"claude-opus-5","output_config":{"effort":%q},"thread":{%s},"messages":[%s]}`
		r.post(messagesPath, fmt.Sprintf(body, "high", thread, userSays(prompt)))
		rec := r.lastRecord()
		if upstream.got != fmt.Sprintf(body, want, thread, userSays(prompt)) || rec.Sent.String() != want {
			t.Errorf("%q went out as %s, and was logged at %s", prompt, upstream.got, rec.Sent)
		}
		return rec.Conversation
	}
	after := func(id string) string { return `"type":"continue","previous_message_id":"` + id + `"` }

	first := send(`"type":"create"`, "medium one", "msg_1", "medium")
	r.restart()
	if send(after("msg_1"), "medium two", "msg_2", "medium") != first {
		t.Error("the thread became another conversation")
	}
	send(after("msg_unseen"), "medium two", "msg_3", "high")
	send(after("msg_2"), "high three", "msg_4", "high")
}
