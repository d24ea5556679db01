package report

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestCleanKeepsWordsAndNothingThatSteers(t *testing.T) {
	for text, want := range map[string]string{
		"héllo 世界 שלום 👩\u200d💻":     "héllo 世界 שלום 👩\u200d💻",
		"a\r\nb\tc\u2028d\u0085e":    "a  b c d e",
		"\x1b]0;title\x07\u009b\x7f": "�]0;title���",
		"a\u202eb\u2066c\u200f":      "a�b�c�",
		"bare \x9b\xff":              "bare ��",
	} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestJSONEscapesWhatSteersAndLosesNothing(t *testing.T) {
	var every strings.Builder
	for r := range rune(0x3000) {
		every.WriteRune(r)
	}
	var out bytes.Buffer
	var back string
	if err := WriteJSON(&out, every.String()); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &back); err != nil || back != every.String() {
		t.Errorf("the text changed: %v", err)
	}
	if line := strings.TrimSuffix(out.String(), "\n"); Clean(line) != line {
		t.Error("the line can steer a terminal")
	}
}

func TestCounts(t *testing.T) {
	for got, want := range map[string]string{count(1, "miss"): "1 miss", count(0, "miss"): "0 misses", count(1_002_030, "token"): "1,002,030 tokens"} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
