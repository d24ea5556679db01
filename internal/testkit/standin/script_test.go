package standin

import (
	"bufio"
	"bytes"
	"go/build"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestAScriptFollowsTheHistory(t *testing.T) {
	s := New(t)
	s.On("fix", Say("The shorter match."))
	s.On("fix the build", Shell("make"), Error(529, "Overloaded"), Say("Fixed."))

	for _, wantFault := range []bool{true, false} {
		chat := newClaudeChat(t, s, opus)
		call := chat.ask(user("please fix the build")).get("content.1")
		equal(t, "command", call.Get("input.command").Str, "make")

		a := chat.ask(toolResult(call.Get("id").Str, textBlock("a reminder")))
		if wantFault {
			equal(t, "error type", a.get("error.type").Str, "overloaded_error")
			a = chat.ask()
		}
		equal(t, "answer", a.get("content.1.text").Str, "Fixed.")
		equal(t, "next turn", chat.ask(user("thanks")).get("content.1.text").Str, "Done.")
	}
	equal(t, "refused", len(s.Requests().Refused()), 0)
}

func TestAHandlerBeatsTheQueueWhichBeatsAScript(t *testing.T) {
	s := New(t)
	s.On("hi", Say("script"))
	s.Queue(Say("queue"))
	s.Handle(func(r *Request) (Reply, bool) { return Say("handler"), r.Number == 1 })
	for _, want := range []string{"handler", "queue", "script"} {
		equal(t, "text", newGPTChat(t, s, sol).ask(user("hi")).get("output.1.content.0.text").Str, want)
	}
}

func TestABrokenReplyIsAReadError(t *testing.T) {
	for _, stream := range []bool{true, false} {
		s := New(t)
		s.Queue(Break())
		chat := newGPTChat(t, s, sol)
		body := marshal(with(chat.params, object{"input": "hi", "stream": stream}))
		equal(t, "error", send(t, s, http.MethodPost, chat.path, body, chat.headers...).readErr, io.ErrUnexpectedEOF)
	}
}

func TestAHeldStreamSendsItsFirstEventAndWaits(t *testing.T) {
	s := New(t)
	release := make(chan struct{})
	s.Queue(Reply{Hold: release})
	request, err := http.NewRequest(http.MethodPost, s.URL+"/v1/responses", bytes.NewReader(marshal(object{"model": sol, "input": "hi", "stream": true})))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer dummy")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()

	stream := bufio.NewReader(response.Body)
	first, _ := stream.ReadString('\n')
	early, _ := stream.Peek(stream.Buffered())
	equal(t, "first line", first, "event: response.created\n")
	equal(t, "more events before the release", bytes.Contains(early, []byte("event:")), false)
	close(release)
	rest, _ := io.ReadAll(stream)
	equal(t, "completed", bytes.Contains(rest, []byte("event: response.completed")), true)
}

func TestIdenticalRequestsGetDifferentIDsAndSignatures(t *testing.T) {
	s := New(t)
	seen := map[string]bool{}
	for _, server := range []*Server{s, s, New(t)} {
		server.Queue(Shell("ls", "pwd"))
		a := newClaudeChat(t, server, opus).ask(user("hi"))
		for _, path := range []string{"id", "content.0.signature", "content.1.id", "content.2.id"} {
			seen[a.get(path).Str] = true
		}
	}
	equal(t, "distinct values", len(seen), 12)
}

func TestItImportsNothingOfTheProduct(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range pkg.Imports {
		if strings.HasPrefix(path, "effort/") {
			t.Errorf("imports %s, so it would share the product's mistakes", path)
		}
	}
}
