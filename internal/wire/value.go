package wire

import (
	"bytes"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A Value is a scanned piece of a document. It shares the document's memory; the strings that it returns
// do not. The zero Value is absent, and every method is safe on it.
type Value struct {
	Raw   []byte
	Start int
}

// End returns the offset just past the value.
func (v Value) End() int { return v.Start + len(v.Raw) }

// Present reports whether the value exists and is not null.
func (v Value) Present() bool { return len(v.Raw) > 0 && v.Raw[0] != 'n' }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return len(v.Raw) > 0 && v.Raw[0] == '"' }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return len(v.Raw) > 0 && v.Raw[0] == '{' }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return len(v.Raw) > 0 && v.Raw[0] == '[' }

// Get follows keys through nested objects. Each call scans the value again.
// It finds nothing under a repeated key, because parsers disagree about which one counts.
func (v Value) Get(keys ...string) Value {
	for _, want := range keys {
		var found Value
		s := Scanner{data: v.Raw, base: v.Start}
		for more := v.IsObject() && s.open('{', '}'); more; more = s.next('}') {
			if key := s.key().Bytes(); string(key) != want {
				s.Value()
			} else if found.Raw == nil {
				found = s.Value()
			} else {
				return Value{}
			}
		}
		v = found
	}
	return v
}

// Elements yields the elements of an array with their indexes.
func (v Value) Elements() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		s := Scanner{data: v.Raw, base: v.Start}
		for i, more := 0, s.open('[', ']'); more && yield(i, s.Value()); i++ {
			more = s.next(']')
		}
	}
}

// Bytes returns a string's content, and nothing for any other value. It may share the document's memory.
func (v Value) Bytes() []byte {
	if !v.IsString() {
		return nil
	}
	if inside := v.Raw[1 : len(v.Raw)-1]; bytes.IndexByte(inside, '\\') < 0 {
		return inside
	}
	// What cannot be decoded comes back as U+FFFD, which serves a reader as well as an error would.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(v.Raw)), v.Raw)
	return text
}

// Text returns a string's content, and nothing for any other value.
func (v Value) Text() string { return string(v.Bytes()) }

// longestEscape is the size of an escape such as \u0041, which stands for a single byte.
const longestEscape = 6

// Head returns at most the first n bytes of Text, at a cost that does not depend on the rest.
func (v Value) Head(n int) string {
	if !v.IsString() {
		return ""
	}
	// An escape stands for at least one byte. The few more keep the last character whole.
	cut, end := 1, len(v.Raw)-1
	for missing := min(n, end) + utf8.UTFMax; missing > 0 && cut < end; missing-- {
		plain := v.Raw[cut:min(cut+missing, end)]
		at := bytes.IndexByte(plain, '\\')
		if at < 0 {
			cut += len(plain)
			break
		}
		if cut, missing = cut+at+2, missing-at; v.Raw[cut-1] == 'u' {
			cut += longestEscape - 2
		}
	}
	if cut < end {
		v.Raw = append(append(make([]byte, 0, cut+1), v.Raw[:cut]...), '"')
	}
	text := v.Bytes()
	return string(text[:min(n, len(text))])
}

// Ends returns Text, or for a long string about n bytes from each end, at a cost that does not depend on
// the rest.
func (v Value) Ends(n int) string {
	if !v.IsString() || len(v.Raw) <= 3*n {
		return v.Text()
	}
	from := len(v.Raw) - 1 - n
	// To stay out of the middle of an escape, start at a nearby backslash that is not itself escaped.
	near := max(0, from-longestEscape)
	if at := bytes.LastIndexByte(v.Raw[near:from], '\\'); at >= 0 {
		at += near
		from = at - (at-len(bytes.TrimRight(v.Raw[:at], `\`)))%2
	}
	tail := Value{Raw: append([]byte{'"'}, v.Raw[from:]...)}
	return strings.ToValidUTF8(v.Head(n), "") + "\n…\n" + strings.TrimLeft(tail.Text(), "\uFFFD")
}

// Float returns a number's value, and zero for any other value.
func (v Value) Float() float64 {
	number, _ := strconv.ParseFloat(string(v.Raw), 64)
	return number
}

// Int is Float without the fraction.
func (v Value) Int() int { return int(v.Float()) }

// Parse scans a whole document. It returns the zero Value for one that is malformed.
func Parse(document []byte) Value {
	s := Scanner{data: document}
	if v := s.Value(); s.Close() == nil {
		return v
	}
	return Value{}
}
