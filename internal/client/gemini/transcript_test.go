package gemini_test

import (
	"strings"
	"testing"

	"effort/internal/testkit/transcripttest"
)

func TestTranscriptAsLinesAndAsOneDocument(t *testing.T) {
	lines := transcripttest.Sample(t, "gemini")
	_, messages, _ := strings.Cut(strings.TrimSpace(string(lines)), "\n")
	document := "{\n\"sessionId\": \"g\",\n\"projectHash\": \"h\",\n\"messages\": [" + strings.ReplaceAll(messages, "\n", ",\n") + "]\n}"
	for _, content := range [][]byte{lines, []byte(document)} {
		requests, _ := transcripttest.Read(t, content)
		transcripttest.Expect(t, requests, "main prompt  600/0/400/15 2s text=fix the test", "main continuation  600/0/400/15 2s reply=Looking. [go test: failed]")
	}
}
