package pi_test

import (
	"testing"

	"effort/internal/testkit/transcripttest"
)

func TestTranscript(t *testing.T) {
	requests, _ := transcripttest.Read(t, transcripttest.Sample(t, "pi"))
	transcripttest.Expect(t, requests, "main prompt high 3/100/1000/10 2s text=fix the test", "main continuation none 3/100/1000/20 2s [go test: failed]")
}
