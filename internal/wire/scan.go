package wire

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply a body may nest objects and arrays.
const MaxDepth = 256

var (
	// ErrTooDeep is the one scanning error that the client is told about.
	ErrTooDeep = fmt.Errorf("the JSON is nested more than %d levels deep", MaxDepth)
	// ErrNotUnderstood marks a body that goes upstream as it came.
	ErrNotUnderstood = errors.New("the body is not understood")
)

// A Scanner walks a JSON document once and yields positions in it. It checks the structure, but not the
// inside of strings, which is where the bytes are. After an error every method returns at once.
type Scanner struct {
	data  []byte
	base  int // the offset of data in its document
	pos   int
	depth int
	err   error
	// memo may be nil.
	memo *Memo
}

// NewScanner starts at the beginning of a document.
func NewScanner(document []byte) *Scanner { return &Scanner{data: document} }

// Valid reports whether a document is well formed, the inside of its strings included.
// Lone surrogates and invalid UTF-8 pass: JavaScript clients send them and providers take them.
func Valid(document []byte) bool {
	return Parse(document).Raw != nil && jsontext.Value(document).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// Close returns the first error, and counts anything after the value just read as one.
func (s *Scanner) Close() error {
	if s.Peek(); s.pos < len(s.data) {
		s.fail(ErrNotUnderstood)
	}
	return s.err
}

// Peek returns the first byte of the next value, or zero at the end.
func (s *Scanner) Peek() byte {
	for ; s.pos < len(s.data); s.pos++ {
		if c := s.data[s.pos]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// Value passes over the next value and returns it.
func (s *Scanner) Value() Value {
	first := s.Peek()
	start := s.pos
	switch first {
	case '"':
		s.skipString()
	case '{':
		for more := s.open('{', '}'); more; more = s.next('}') {
			s.key()
			s.Value()
		}
	case '[':
		for more := s.open('[', ']'); more; more = s.next(']') {
			s.Value()
		}
	case 't':
		s.skipWord("true")
	case 'f':
		s.skipWord("false")
	case 'n':
		s.skipWord("null")
	default:
		s.skipNumber()
	}
	return s.since(start)
}

// Object calls member with each decoded key of the next value, and returns that value. The call may read
// the member's value, which is otherwise skipped. Any other value is skipped whole.
// A repeated key is an error, because parsers disagree about which one counts.
func (s *Scanner) Object(member func(key []byte)) Value {
	if s.Peek() != '{' {
		return s.Value()
	}
	start := s.pos
	seen := map[Hash]bool{}
	for more := s.open('{', '}'); more; more = s.next('}') {
		key := s.key().Bytes()
		sum := Sum(key)
		if s.err != nil || seen[sum] {
			s.fail(ErrNotUnderstood)
			break
		}
		seen[sum] = true
		s.Peek()
		before := s.pos
		if member(key); s.pos == before {
			s.Value()
		}
	}
	return s.since(start)
}

// Members is Object for a reader that does not mind repeated keys. It calls member, which must read the value.
func (s *Scanner) Members(member func(key []byte)) Value {
	if s.Peek() != '{' {
		return s.Value()
	}
	start := s.pos
	for more := s.open('{', '}'); more; more = s.next('}') {
		member(s.key().Bytes())
	}
	return s.since(start)
}

// Array is Object for the elements of an array.
func (s *Scanner) Array(element func()) Value {
	if s.Peek() != '[' {
		return s.Value()
	}
	start := s.pos
	for more := s.open('[', ']'); more; more = s.next(']') {
		s.Peek()
		before := s.pos
		if element(); s.pos == before {
			s.Value()
		}
	}
	return s.since(start)
}

func (s *Scanner) since(start int) Value {
	if s.err != nil {
		return Value{}
	}
	return Value{Raw: s.data[start:s.pos:s.pos], Start: s.base + start}
}

func (s *Scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.pos = len(s.data)
}

func (s *Scanner) expect(c byte) {
	if s.Peek() != c {
		s.fail(ErrNotUnderstood)
		return
	}
	s.pos++
}

// open enters an object or an array, and reports whether it holds anything.
func (s *Scanner) open(opening, closing byte) bool {
	s.expect(opening)
	if s.depth++; s.depth > MaxDepth {
		s.fail(ErrTooDeep)
	}
	return !s.leave(closing) && s.err == nil
}

// next moves past a comma or the closing bracket, and reports whether more follows.
func (s *Scanner) next(closing byte) bool {
	if s.leave(closing) {
		return false
	}
	s.expect(',')
	return s.err == nil
}

func (s *Scanner) leave(closing byte) bool {
	if s.Peek() != closing {
		return false
	}
	s.pos++
	s.depth--
	return true
}

func (s *Scanner) key() Value {
	if s.Peek() != '"' {
		s.fail(ErrNotUnderstood)
		return Value{}
	}
	start := s.pos
	s.skipString()
	key := s.since(start)
	s.expect(':')
	return key
}

func (s *Scanner) skipString() {
	data, start := s.data, s.pos+1
	for end := start; ; end++ {
		offset := bytes.IndexByte(data[end:], '"')
		if offset < 0 {
			s.fail(ErrNotUnderstood)
			return
		}
		end += offset
		run := end
		for data[run-1] == '\\' {
			run--
		}
		if escaped := (end-run)%2 == 1; !escaped {
			s.pos = end + 1
			return
		}
	}
}

func (s *Scanner) skipWord(word string) {
	end := s.pos + len(word)
	if end > len(s.data) || string(s.data[s.pos:end]) != word {
		s.fail(ErrNotUnderstood)
		return
	}
	s.pos = end
}

func (s *Scanner) skipNumber() {
	s.accept('-')
	if !s.accept('0') {
		s.skipDigits()
	}
	if s.accept('.') {
		s.skipDigits()
	}
	if s.accept('e') || s.accept('E') {
		_ = s.accept('+') || s.accept('-')
		s.skipDigits()
	}
}

func (s *Scanner) accept(c byte) bool {
	found := s.pos < len(s.data) && s.data[s.pos] == c
	if found {
		s.pos++
	}
	return found
}

func (s *Scanner) skipDigits() {
	start := s.pos
	for s.pos < len(s.data) && '0' <= s.data[s.pos] && s.data[s.pos] <= '9' {
		s.pos++
	}
	if s.pos == start {
		s.fail(ErrNotUnderstood)
	}
}
