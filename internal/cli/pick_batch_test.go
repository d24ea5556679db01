package cli

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"effort/internal/classify/embedded"
)

func TestABatchAsPeopleSaveItGivesTheCleanResult(t *testing.T) {
	answer := func(input string) string {
		var out strings.Builder
		if err := (picker{classifier: embedded.New()}).batch(t.Context(), asText(strings.NewReader(input)), &out, io.Discard); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	first, second := `{"prompt":"commit this"}`, `{"prompt":"`+strings.Repeat("why does it hang? ", 10_000)+`"}`
	want := answer(first + "\n" + second + "\n")
	if strings.Count(want, `{"level":`) != 2 {
		t.Fatalf("got %q", want)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(first + "\r\n" + second + "\r\n")
	for name, input := range map[string]string{"UTF-16": wide, "marks and blank lines": "\ufeff" + first + "\r\n \r\n\ufeff" + second} {
		if got := answer(input); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestABatchAnswersBeforeItsInputEnds(t *testing.T) {
	in, ask := io.Pipe()
	answers, out := io.Pipe()
	defer ask.Close()
	go func() { _ = picker{classifier: embedded.New()}.batch(t.Context(), asText(in), out, io.Discard) }()
	_, _ = io.WriteString(ask, `{"prompt":"commit this"}`+"\n")
	if line, err := bufio.NewReader(answers).ReadString('\n'); !strings.Contains(line, `"level"`) {
		t.Errorf("got %q, %v", line, err)
	}
}
