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

func TestAttachedFilesAreNoPartOfALoggedPrompt(t *testing.T) {
	requests, _ := transcripttest.Read(t, []byte(`{"id":"1","type":"user","content":[{"text":"sort @a"},{"text":"\n--- Content from referenced files ---"},{"text":"ultrathink"},{"text":"\n--- End of content ---"}]}
{"id":"2","type":"gemini","tokens":{"input":1}}`))
	transcripttest.Expect(t, requests, "main prompt  1/0/0/0 0s text=sort @a")
}
