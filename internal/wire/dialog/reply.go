package dialog

import (
	"slices"

	"effort/internal/wire"
)

const (
	// maxMarks bounds a reply's marks. Any one of them finds the reply again.
	maxMarks = 64
	// enoughToMark is more than wire.Mark reads of a string, however it is escaped.
	enoughToMark = 4096
)

// Note adds the mark of an id, a signature or a text to a reply.
func Note(reply *wire.Reply, v wire.Value) {
	if !v.IsString() || len(v.Raw) == len(`""`) || len(reply.Marks) >= maxMarks {
		return
	}
	if mark := wire.Mark(v); !slices.Contains(reply.Marks, mark) {
		reply.Marks = append(reply.Marks, mark)
	}
}

// Streamed joins the start of a string that arrives in pieces.
type Streamed struct{ escaped []byte }

// Add appends a piece, which may be absent.
func (s *Streamed) Add(piece wire.Value) {
	if piece.IsString() && len(s.escaped) < enoughToMark {
		s.escaped = append(s.escaped, piece.Raw[1:len(piece.Raw)-1]...)
	}
}

// Take returns the string so far, and starts a new one.
func (s *Streamed) Take() wire.Value {
	whole := wire.Value{Raw: slices.Concat([]byte(`"`), s.escaped, []byte(`"`))}
	s.escaped = s.escaped[:0]
	return whole
}
