package wire

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzScannerAgreesWithJSONText(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5e+3,true,null,{}],"b\u0041":"x\\"}`, `"\ud800"`, "\"\xff\"", "\"a\nb\"", `"\x"`, `"\u12"`, `"\\\""`,
		`{"a":1,}`, `[1,]`, `01`, `-`, `1.`, `{"a" 1}`, `[] x`, ``, "[1]\x00", `{"a":1,"a":2}`, `tru`,
		`"a\ud83d\ude00 and more"`, `"\n\n\n\n\n\u00e9\n\\\n"`, `"a€€€€\n"`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > MaxDepth {
			t.Skip()
		}
		want := jsontext.Value(data).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		if got := Valid(data); got != want {
			t.Fatalf("Valid(%q) = %v", data, got)
		}
		v := Parse(data)
		if want && !bytes.Equal(v.Raw, bytes.Trim(data, " \t\r\n")) {
			t.Fatalf("Parse(%q) = %q", data, v.Raw)
		}
		if head, text := v.Head(2), v.Text(); want && utf8.Valid(data) && head != text[:min(2, len(text))] {
			t.Fatalf("the head of %q is %q", data, head)
		}
	})
}

func TestDepthLimit(t *testing.T) {
	for depth, want := range map[int]error{MaxDepth: nil, MaxDepth + 1: ErrTooDeep, 1 << 20: ErrTooDeep} {
		s := NewScanner([]byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)))
		s.Value()
		if err := s.Close(); !errors.Is(err, want) {
			t.Errorf("depth %d: got %v, want %v", depth, err, want)
		}
	}
}

func TestGetDecodesKeysAndDistrustsRepeatedOnes(t *testing.T) {
	if got := Parse([]byte(`{"\u0061": {"b" : "x"}}`)).Get("a", "b"); got.Text() != "x" || got.Start != 18 {
		t.Errorf("got %q at %d", got.Raw, got.Start)
	}
	if got := Parse([]byte(`{"a":1,"\u0061":2}`)).Get("a"); got.Present() {
		t.Errorf("got %q from a repeated key", got.Raw)
	}
}

func TestSet(t *testing.T) {
	for document, want := range map[string]string{
		`{ }`:              `{ "a":{"b":1}}`,
		`{"x":0}`:          `{"x":0,"a":{"b":1}}`,
		`{"a":null}`:       `{"a":{"b":1}}`,
		`{"a":{"c":2}}`:    `{"a":{"c":2,"b":1}}`,
		`{"a":{"b": "o"}}`: `{"a":{"b": 1}}`,
	} {
		splice := Set(Parse([]byte(document)), "1", "a", "b")
		if got := bytes.Join(Pieces([]byte(document), []Splice{splice}), nil); string(got) != want {
			t.Errorf("%s became %s, want %s", document, got, want)
		}
	}
}

func FuzzEndsKeepsTheEndOfAString(f *testing.F) {
	for _, seed := range []string{"long\n", `\`, "é\x01", `"\u`} {
		f.Add(strings.Repeat(seed, 100))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for pad := range longestEscape {
			v := Parse([]byte(Quote(text + strings.Repeat(".", pad) + "exit 2")))
			got := v.Ends(32)
			if i := strings.LastIndex(got, "\n…\n"); i >= 0 {
				got = got[i+len("\n…\n"):]
			}
			if !strings.HasSuffix(got, "exit 2") || !strings.HasSuffix(v.Text(), got) {
				t.Fatalf("%s ends in %q", v.Raw, got)
			}
		}
	})
}
