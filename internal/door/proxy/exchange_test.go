package proxy

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"effort/internal/router/step"
	"effort/internal/testkit/standin"
)

const inBandModel = "gpt-6-astra"

func TestAWarmChangeIsOneUpdateAndNoOtherByte(t *testing.T) {
	r := newRig(t, Options{})
	c := r.chat(inBandModel)
	c.ask("high one", "high")
	want := strings.TrimSuffix(c.body("low two"), "]}") + `,{"type":"configuration_update","reasoning":{"effort":"low"}}]}`
	c.ask("low two", "high low")
	if got := r.last(); string(got.Raw) != want || got.Cache != standin.Hit {
		t.Errorf("wrong bytes or a lost cache: %s", got)
	}
}

func TestEditsOutlastRestartsModesAndBypass(t *testing.T) {
	r := newRig(t, Options{})
	c := r.chat(inBandModel)
	c.ask("medium one", "medium")
	c.ask("low two", "medium low")
	r.restart()
	c.ask("low three", "medium low")
	c.ask("low four", "medium low high", "X-Headroom-Mode", " Passthrough")
	if r.last().Header.Get("X-Headroom-Mode") != "" {
		t.Error("the bypass header went upstream")
	}
	r.restart("mode=off")
	c.ask("low five", "medium low high")
	if misses := r.provider.Requests().Misses(); len(misses) > 0 {
		t.Errorf("lost the cache:\n%s", misses)
	}
}

func TestAnEditStaysWithItsOwnReply(t *testing.T) {
	r := newRig(t, Options{})
	first := r.chat(inBandModel)
	first.ask("high one", "high")
	second := first
	first.ask("low same", "high low")
	second.ask("low same", "high", "X-Effort-Bypass", "true")
	r.restart()
	second.ask("high on", "high")
	first.ask("low on", "high low")
}

func TestEditsAreLeftOutWhereTheyWouldBeRefused(t *testing.T) {
	r := newRig(t, Options{}, "shift_budget=0")
	c := r.chat(inBandModel)
	c.ask("high one", "high")
	c.ask("low two", "high low")
	otherModel, truncating := c, c
	otherModel.model, truncating.extra = "gpt-5.5", `"truncation":"auto",`
	truncating.ask("high three", "high")
	otherModel.ask("high four", "high")
	r.post("/v1/responses/compact", c.body("low five"))
	if bytes.Contains(r.last().Body, []byte("configuration_update")) {
		t.Error("an update went to the compaction endpoint")
	}
}

func TestALevelThatTheModelLacksIsNeverSent(t *testing.T) {
	c := newRig(t, Options{}, "shift_budget=inf").chat("gpt-5.4-pro")
	c.ask("low one", "medium")
}

func TestWhatIsNotRoutedPassesByteForByte(t *testing.T) {
	r := newRig(t, Options{})
	body := r.chat(inBandModel).body("low one")
	for name, text := range map[string]string{
		"no effort":      strings.Replace(body, `"reasoning":{"effort":"high"},`, "", 1),
		"unknown effort": strings.Replace(body, `"high"`, `"ultra"`, 1),
		"repeated key":   strings.Replace(body, `"stream"`, `"reasoning":{},"stream"`, 1),
		"cut short":      body[:len(body)-1],
		"a bad escape":   strings.Replace(body, "Be brief", `\q`, 1),
	} {
		if r.post("/v1/responses", text); string(r.last().Raw) != text {
			t.Errorf("%s: the body changed", name)
		}
	}
}

func TestCompressedBodies(t *testing.T) {
	r := newRig(t, Options{})
	packed := string(encode("zstd", [][]byte{[]byte(r.chat(inBandModel).body("low one"))})[0])
	r.post("/v1/responses", packed, "Content-Encoding", "zstd")
	if got := r.last(); got.Effective != "low" || got.Header.Get("Content-Encoding") != "zstd" {
		t.Errorf("not routed as zstd: %s", got)
	}
	r.restart("mode=shadow")
	if r.post("/v1/responses", packed, "Content-Encoding", "zstd"); string(r.last().Raw) != packed {
		t.Error("shadow mode changed a byte")
	}
}

func TestARefusedEditIsWithdrawnAndPaused(t *testing.T) {
	r := newRig(t, Options{}, "shift_budget=0")
	c := r.chat(inBandModel)
	c.ask("high one", "high")

	r.provider.Queue(standin.Error(400, "too long"), standin.Error(400, "too long"))
	if got := r.post("/v1/responses", c.body("low long")); got.status != 400 || !strings.Contains(got.body, "too long") {
		t.Fatalf("got %+v, want the provider's error", got)
	}
	r.provider.Queue(standin.Error(400, "no updates"))
	c.ask("low two", "high")
	c.ask("low three", "high")
	if got := len(r.provider.Requests()); got != 6 {
		t.Errorf("got %d requests, want two resent and then a pause", got)
	}
}

func TestAPanicKeepsEarlierEdits(t *testing.T) {
	r := newRig(t, Options{Annotate: func(st *step.Step) {
		if strings.Contains(st.Text, "panic") {
			panic("a fault")
		}
	}})
	c := r.chat(inBandModel)
	c.ask("low one", "low")
	c.ask("high panic", "low")
	c.ask("high three", "low high")
}

func TestABrokenStreamStaysBrokenAndItsRetryIsTheSame(t *testing.T) {
	r := newRig(t, Options{})
	c := r.chat(inBandModel)
	c.ask("high one", "high")
	r.provider.Queue(standin.Break())
	if got := r.post("/v1/responses", c.body("low two")); got.status != http.StatusOK || got.err == nil {
		t.Fatalf("got %d and %v, want a stream that breaks", got.status, got.err)
	}
	c.ask("low two", "high low")
}
