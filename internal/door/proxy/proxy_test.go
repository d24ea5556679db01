package proxy

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"effort/internal/wire"
)

func TestRequestsGoWhereTheyShouldWithTheirOwnHeaders(t *testing.T) {
	var got *http.Request
	r := newRig(t, Options{Transport: transportFunc(func(out *http.Request) (*http.Response, error) {
		got = out
		return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
	})})
	for _, c := range []struct{ upstream, path, account, want string }{
		{"http://127.0.0.1:1", "/v1/responses?a=1;b", "", "/v1/responses?a=1;b"},
		{"http://127.0.0.1:1/gw/v1/", "/v1/responses", "", "/gw/v1/responses"},
		{"http://127.0.0.1:1", "/responses", "", "/v1/responses"},
		{"http://127.0.0.1:1/v1", "/v1/responses", "acct", "/backend-api/codex/responses"},
		{"http://127.0.0.1:1", "/backend-api/codex/models", "acct", "/backend-api/codex/models"},
		{"http://127.0.0.1:1", "/other/a%2Fb", "", "/other/a%2Fb"},
	} {
		r.restart("upstream=openai=" + c.upstream)
		in := httptest.NewRequest(http.MethodPost, c.path, strings.NewReader("{}"))
		in.Header = http.Header{"Chatgpt-Account-Id": {c.account}, "X-Forwarded-For": {"a"}, "X-Beta": {"1", "2"}, "User-Agent": {"u"}}
		r.server.Config.Handler.ServeHTTP(httptest.NewRecorder(), in)
		if url, diff := got.URL.String(), cmp.Diff(in.Header, got.Header); url != "http://127.0.0.1:1"+c.want || diff != "" {
			t.Errorf("%s went to %s, want %s\n%s", c.path, url, c.want, diff)
		}
	}
}

func TestRefusals(t *testing.T) {
	r := newRig(t, Options{})
	bomb := string(encode("zstd", [][]byte{make([]byte, maxBody+1)})[0])
	for want, got := range map[int]answer{
		http.StatusRequestEntityTooLarge: r.post("/v1/responses", bomb, "Content-Encoding", "zstd"),
		http.StatusBadRequest:            r.post("/v1/responses", `{"x":`+strings.Repeat("[", wire.MaxDepth)),
	} {
		if got.status != want || !strings.HasPrefix(gjson.Get(got.body, "error.message").Str, "effort") {
			t.Errorf("got %+v, want %d from effort", got, want)
		}
	}
	if requests := r.provider.Requests(); len(requests) > 0 {
		t.Errorf("went upstream:\n%s", requests)
	}
}

func TestAStalledClientIsRefused(t *testing.T) {
	r := newRig(t, Options{Stall: time.Millisecond})
	conn, err := net.Dial("tcp", r.server.Listener.Addr().String())
	r.must(err)
	defer conn.Close()
	fmt.Fprint(conn, "POST /v1/responses HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	r.must(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusRequestTimeout {
		t.Errorf("got %s", response.Status)
	}
}

func TestACompressedReplyIsReadAsEachPiecePasses(t *testing.T) {
	var seen strings.Builder
	var piece bytes.Buffer
	feed, stop := decodeInto(&seen, codings["gzip"])
	defer stop()
	zipped := gzip.NewWriter(&piece)
	for _, end := range []func() error{zipped.Flush, zipped.Close} {
		fmt.Fprint(zipped, "event")
		if err := end(); err != nil {
			t.Fatal(err)
		}
		if feed(piece.Next(piece.Len())); seen.String() != "event" {
			t.Fatalf("saw %q", seen.String())
		}
		seen.Reset()
	}
}

func TestAPanicWhileWatchingLetsTheReplyPass(t *testing.T) {
	a := newRig(t, Options{}).app
	x := &exchange{proxy: New(a.Router, a.Store, a.Config, Options{}), w: httptest.NewRecorder()}
	got, err := io.ReadAll(&replyWatcher{ReadCloser: io.NopCloser(strings.NewReader("reply")), x: x, feed: func([]byte) { panic("a fault") }})
	if string(got) != "reply" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
