package wire

import (
	"slices"
	"strings"
	"testing"
)

func eventsIn(reply string, pieceSize int) (events []string) {
	s := Stream{Event: func(v Value) { events = append(events, string(v.Raw)) }}
	for piece := range slices.Chunk([]byte(reply), pieceSize) {
		_, _ = s.Write(piece)
	}
	return events
}

func TestStreamFindsObjectsInEveryFraming(t *testing.T) {
	want := []string{`{"a":"}\""}`, `{"b":[{}]}`}
	for _, reply := range []string{
		"event: x\ndata: {\"a\":\"}\\\"\"}\n\n: {\"no\":1}\ndata: {\"cut\n\ndata:{\"b\":[{}]}\n\ndata: [DONE]\n\n",
		"\uFEFFdata: {\"a\":\r\ndata:\"}\\\"\"}\r\n\r\ndata: {\"b\":[{}]}\r\r",
		` [{"a":"}\""}, {"b":[{}]}]`,
	} {
		if got := eventsIn(reply, 1); !slices.Equal(got, want) {
			t.Errorf("%q gave %q", reply, got)
		}
	}
}

func TestStreamCutsLongStringsAndKeepsTheirMarks(t *testing.T) {
	for _, unit := range []string{"a", `\u0061`, `\\`, `x\ud83d\ude00`} {
		document := `{"text":"` + strings.Repeat(unit, 100_000) + `","usage":7}`
		events := eventsIn(document, 1000)
		if len(events) != 1 || len(events[0]) > 2*keptOfString {
			t.Fatalf("%s: got %d events, or a long one", unit, len(events))
		}
		got := Parse([]byte(events[0]))
		if got.Get("usage").Int() != 7 || Mark(got.Get("text")) != Mark(Parse([]byte(document)).Get("text")) {
			t.Errorf("%s: the usage or the mark was lost", unit)
		}
	}
}

func FuzzStreamIgnoresHowBytesArrive(f *testing.F) {
	f.Add("data: {\"a\":\"\\u00e9\"}\r\n\r\ndata: {}\n\n")
	f.Add("event: a\ndata: {\"a\":1}\n\ndata: {} {}\ndata: [{}]\n: c\rdata:{\"b\":\ndata: {}\ndata: }\n\ndata: {\"cut\n\ndata: {}\n")
	f.Fuzz(func(t *testing.T, reply string) {
		if bytewise, whole := eventsIn(reply, 1), eventsIn(reply, len(reply)+1); !slices.Equal(bytewise, whole) {
			t.Fatalf("%q, but %q when whole", bytewise, whole)
		}
	})
}
