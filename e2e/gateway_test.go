package e2e

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/coder/websocket"

	"effort/e2e/harness"
	"effort/internal/testkit/pgtest"
	"effort/internal/testkit/standin"
)

func TestRealClientsGoThroughAGatewayAndEveryVerbReadsItsStore(t *testing.T) {
	store, w := "--store="+pgtest.New(t).URL(), harness.New(t)
	token, admit := newToken(w, "alice")
	server := w.Serve("--mode=enforce", "--drain-delay=0s", store, admit)

	codex := w.Codex().Via(server.URL + "/t/" + token + "/v1")
	codex.Ask(chorePrompt)
	w.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Effort-Token: "+token)
	w.Claude().Via(server.URL).Ask(chorePrompt)
	w.AssertLevels("low", "low")
	for _, r := range w.Provider.Requests() {
		if strings.Contains(fmt.Sprint(r.Path, r.Query, r.Header), token) {
			t.Errorf("the token reached the provider in %v", r)
		}
	}
	server.Stop().OK()

	conversation := "--conversation=" + w.Log(store, "--user=alice")[0].Conversation
	for verb, want := range map[string]string{
		"status": "healthy", "why": "low", "report": "low", "wrong high": "high", "mode off": "off", "log": "low",
	} {
		args := slices.Concat(strings.Fields(verb), []string{store, "--user=alice"})
		if verb != "report" {
			args = append(args, conversation)
		}
		if said := w.Effort(args...).OK(); !strings.Contains(said.Stdout, want) || strings.Contains(said.Stdout+said.Stderr, pgtest.Password) {
			t.Errorf("%s should say %q, and not the password: %v", verb, want, said)
		}
	}
	for _, verb := range []string{"doctor", "config", "config --json", "skills report"} {
		said := w.Effort(append(strings.Fields(verb), store, "--user=alice")...)
		if all := said.Stdout + said.Stderr; strings.Contains(all, pgtest.Password) || strings.Contains(all, "the store postgres") || said.Code > 1 {
			t.Errorf("%s failed on the store, or showed its password: %v", verb, said)
		}
	}
	if others := w.Log(store, "--user=bob"); len(others) > 0 {
		t.Errorf("another user's log has %v", others)
	}
}

func TestServeRefusesToLeaveLoopbackWithoutTokens(t *testing.T) {
	if said := harness.New(t).Effort("serve", "--listen=0.0.0.0:0"); !strings.Contains(said.Stderr, "effort token NAME") {
		t.Fatal(said)
	}
}

func TestAReplicaIsSetUpByVariablesAlone(t *testing.T) {
	w, url := harness.New(t), pgtest.New(t).URL()
	_, alice := newToken(w, "alice")
	token, bob := newToken(w, "bob")
	w.Setenv("EFFORT_TOKENS", strings.ReplaceAll(alice+","+bob, "--tokens=", ""))
	w.Setenv("EFFORT_STORE", url)
	w.Setenv("EFFORT_DRAIN_DELAY", "0s")
	server := w.Serve()
	if err := (&talker{token: token}).ask(t.Context(), server.URL, chorePrompt, ""); err != nil {
		t.Fatal(err)
	}
	server.Stop().OK()
	w.Unsetenv("EFFORT_STORE")
	if log := w.Log("--user=bob", "--store="+url); len(log) != 1 {
		t.Errorf("the database has %v", log)
	}
}

func statusOf(client *http.Client, url string) int {
	response, err := client.Get(url)
	if err != nil {
		return 0
	}
	response.Body.Close()
	return response.StatusCode
}

func TestServeSpeaksTLS(t *testing.T) {
	w := harness.New(t)
	// This server only lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	both := slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	file := filepath.Join(t.TempDir(), "server.pem")
	if err != nil || os.WriteFile(file, both, 0o600) != nil {
		t.Fatal("cannot write the certificate: ", err)
	}
	token, admit := newToken(w, "alice")
	server := w.Start(w.Command(w.Binary(), "serve", "--listen=127.0.0.1:0", "--tls-cert="+file, "--tls-key="+file, admit))
	var url string
	w.Eventually("the address", func() bool {
		url = regexp.MustCompile(`https://\S+ `).FindString(server.Output())
		return url != ""
	})
	if got := statusOf(lender.Client(), strings.TrimSpace(url)+"/t/"+token+"/metrics"); got != http.StatusOK {
		t.Fatalf("got %d\n%s", got, server.Output())
	}
}

func TestAShutdownFailsReadinessAndLetsStreamsFinish(t *testing.T) {
	w, hold := harness.New(t), make(chan struct{})
	release := sync.OnceFunc(func() { close(hold) })
	defer release()
	var held atomic.Int64
	w.Provider.AcceptSockets()
	w.Provider.Handle(func(*standin.Request) (standin.Reply, bool) {
		held.Add(1)
		return standin.Reply{Hold: hold}, true
	})
	token, admit := newToken(w, "alice")
	server := w.Serve("--drain-delay=3s", admit)
	dial := func() *websocket.Conn {
		options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer sk-dummy"}}}
		conn, _, err := websocket.Dial(t.Context(), server.URL+"/t/"+token+"/v1/responses", options) //nolint:bodyclose // Dial closes it.
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.CloseNow() })
		return conn
	}
	// drained reads to the end, which must be the close that asks a client to connect again.
	drained := func(conn *websocket.Conn) (last string) {
		for {
			_, frame, err := conn.Read(t.Context())
			if err != nil {
				if websocket.CloseStatus(err) != websocket.StatusServiceRestart {
					t.Errorf("a WebSocket ended with %v", err)
				}
				return last
			}
			last = string(frame)
		}
	}
	idle, busy, streamed := dial(), dial(), make(chan error, 1)
	const create = `{"type":"response.create","model":"gpt-6.1-sol","store":false,"input":[{"role":"user","content":"hello"}]}`
	if err := busy.Write(t.Context(), websocket.MessageText, []byte(create)); err != nil {
		t.Fatal(err)
	}
	go func() { streamed <- (&talker{token: token}).ask(t.Context(), server.URL, chorePrompt, "") }()
	w.Eventually("both replies to begin", func() bool { return held.Load() == 2 })
	if got := statusOf(http.DefaultClient, server.URL+"/readyz"); got != http.StatusOK {
		t.Fatalf("readiness was %d before the signal", got)
	}

	server.Signal(syscall.SIGTERM)
	w.Eventually("readiness to fail", func() bool {
		return statusOf(http.DefaultClient, server.URL+"/readyz") == http.StatusServiceUnavailable
	})
	drained(idle)
	w.Eventually("the server to wait", func() bool { return strings.Contains(server.Output(), "waiting for replies") })
	release()
	if last := drained(busy); !strings.Contains(last, "response.completed") {
		t.Errorf("the WebSocket's reply ended at %s", last)
	}
	if err := <-streamed; err != nil {
		t.Error(err)
	}
	for line := range strings.Lines(server.Wait().OK().Stderr) {
		if !json.Valid([]byte(line)) || strings.Contains(line, token) {
			t.Errorf("the log has %s", line)
		}
	}
	if log := w.Log("--user=alice"); len(log) != 2 {
		t.Errorf("the store has %v", log)
	}
}
