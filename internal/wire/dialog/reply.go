package dialog

import (
	"slices"

	"effort/internal/wire"
)

const (
	// maxMarks bounds each kind of a reply's marks. Any one of them finds the reply again.
	maxMarks = 32
	// enoughToMark is more than wire.Mark reads of a string, however it is escaped.
	enoughToMark = 4096
)

// Marker works out the marks of one reply, in the same way as it streams and as a client echoes it.
type Marker struct {
	ids, texts []wire.Hash
	// block is the text that is being read, and whole is all the text so far.
	block, whole Streamed
}

// AddID takes an id or a signature, which may be absent.
func (m *Marker) AddID(id wire.Value) { m.ids = withMark(m.ids, id) }

// AddText takes a piece of a text, which may be absent.
func (m *Marker) AddText(piece wire.Value) {
	m.block.Add(piece)
	m.whole.Add(piece)
}

// EndText ends the text that is being read.
func (m *Marker) EndText() { m.texts = withMark(m.texts, m.block.Take()) }

// End returns the marks that only a complete reply has: that of all its text, and then that with its first id.
func (m *Marker) End() []wire.Hash {
	m.EndText()
	marks := withMark(nil, m.whole.Take())
	if len(marks) > 0 && len(m.ids) > 0 {
		marks = append(marks, m.ids[0].Then(marks[0]))
	}
	return marks
}

// Note adds the marks so far to a reply, followed by more.
func (m *Marker) Note(reply *wire.Reply, more ...wire.Hash) {
	reply.Note(slices.Concat(m.ids, m.texts, more)...)
}

// strongest falls back on text only without an id or a signature: two replies can say the same.
func (m *Marker) strongest() []wire.Hash {
	whole := m.End()
	if len(m.ids) > 0 {
		return append(m.ids, whole[min(1, len(whole)):]...)
	}
	return slices.Compact(append(m.texts, whole...))
}

func withMark(marks []wire.Hash, v wire.Value) []wire.Hash {
	if !v.IsString() || len(v.Raw) == len(`""`) || len(marks) >= maxMarks {
		return marks
	}
	if mark := wire.Mark(v); !slices.Contains(marks, mark) {
		return append(marks, mark)
	}
	return marks
}

// Streamed joins the start of a string that arrives in pieces.
type Streamed struct{ escaped []byte }

// Add appends a piece, which may be absent.
func (s *Streamed) Add(piece wire.Value) {
	if piece.IsString() && len(s.escaped) < enoughToMark {
		if len(piece.Raw) > enoughToMark {
			piece.Raw = []byte(wire.Quote(piece.Head(enoughToMark / 4)))
		}
		s.escaped = append(s.escaped, piece.Raw[1:len(piece.Raw)-1]...)
	}
}

// Take returns the string so far, and starts a new one.
func (s *Streamed) Take() wire.Value {
	whole := wire.Value{Raw: slices.Concat([]byte(`"`), s.escaped, []byte(`"`))}
	s.escaped = s.escaped[:0]
	return whole
}
