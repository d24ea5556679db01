package wire

const (
	// keptOfString is enough of a string for its Mark, however it is escaped.
	keptOfString = (markBytes + 4) * longestEscape
	// maxEvent bounds an event once its strings are cut. A larger one is passed over.
	maxEvent = 4 << 20
)

// A Stream finds the outermost JSON objects in a reply as its bytes pass: the data of server-sent events,
// a plain document, or the elements of an array. Long strings are cut short, which bounds its memory.
type Stream struct {
	// Event is called during the Write that brings an object's last byte. It must not keep the value.
	Event func(Value)

	framing framing
	line    int  // how much of "data:" the current line has matched, or otherField
	afterCR bool // a line feed now would be part of the same line end
	object  objectReader
}

type framing int

const (
	undecided framing = iota
	plainJSON
	events
)

const (
	dataField  = "data:"
	otherField = -1
)

// Write never fails.
func (s *Stream) Write(p []byte) (int, error) {
	for _, c := range p {
		if s.framing == undecided {
			switch c {
			case ' ', '\t', '\r', '\n', 0xEF, 0xBB, 0xBF: // white space, or a byte-order mark
				continue
			case '{', '[':
				s.framing = plainJSON
			default:
				s.framing = events
			}
		}
		if s.framing == events && !s.isData(c) || !s.object.add(c) {
			continue
		}
		if event := Parse(s.object.kept); event.Present() {
			s.Event(event)
		}
		s.object.reset()
	}
	return len(p), nil
}

// isData follows the lines of an event stream, and reports whether c is part of an event's data.
func (s *Stream) isData(c byte) bool {
	afterCR := s.afterCR
	s.afterCR = c == '\r'
	switch {
	case c == '\n' && afterCR:
	case c == '\n' || c == '\r':
		if s.line == 0 {
			s.object.reset()
		}
		s.line = 0
	case s.line == len(dataField):
		return true
	case s.line != otherField && c == dataField[s.line]:
		s.line++
	default:
		s.line = otherField
	}
	return false
}

// objectReader collects one object, a byte at a time.
type objectReader struct {
	kept     []byte
	depth    int
	inString bool
	length   int  // of the current string
	cut      bool // the rest of the current string is left out
	escaped  bool // the last byte began an escape
	hexLeft  int  // digits still to come in a \u escape
}

func (o *objectReader) reset() { *o = objectReader{kept: o.kept[:0]} }

// add reports whether c completes an object.
func (o *objectReader) add(c byte) bool {
	switch {
	case o.inString:
		if o.addToString(c); o.cut {
			return false
		}
	case c == '{':
		o.depth++
	case o.depth == 0:
		return false
	case c == '}':
		o.depth--
	case c == '"':
		o.inString, o.length = true, 0
	}
	if len(o.kept) < maxEvent {
		o.kept = append(o.kept, c)
	}
	return o.depth == 0
}

func (o *objectReader) addToString(c byte) {
	o.length++
	switch {
	case o.escaped:
		if o.escaped = false; c == 'u' {
			o.hexLeft = 4
		}
	case c == '"':
		o.inString, o.cut, o.hexLeft = false, false, 0
	case o.hexLeft > 0:
		o.hexLeft--
	default:
		o.escaped, o.cut = c == '\\', o.length > keptOfString
	}
}
