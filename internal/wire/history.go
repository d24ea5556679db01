package wire

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/zeebo/xxh3"
)

// A Hash stands for some content. Stored edits are found by hashes, so how one is computed never changes.
type Hash [16]byte

// Sum returns the hash of some bytes.
func Sum(data []byte) Hash { return xxh3.Hash128(data).Bytes() }

// Then returns the hash of h followed by next.
func (h Hash) Then(next Hash) Hash {
	var pair [32]byte
	copy(pair[:], h[:])
	copy(pair[16:], next[:])
	return Sum(pair[:])
}

// With adds a member to the hash of an object. The order of members makes no difference.
func (h Hash) With(key, value []byte) Hash {
	content, factor := xxh3.Hash128(value), xxh3.Hash(key)|1
	binary.BigEndian.PutUint64(h[:8], binary.BigEndian.Uint64(h[:8])+content.Hi*factor)
	binary.BigEndian.PutUint64(h[8:], binary.BigEndian.Uint64(h[8:])+content.Lo*factor)
	return h
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText implements encoding.TextMarshaler.
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hash) UnmarshalText(text []byte) error {
	decoded, err := hex.AppendDecode(nil, text)
	copy(h[:], decoded)
	return err
}

const (
	// markBytes is how much of a string is read for a mark. A Stream keeps at least this much of each.
	markBytes = 512
	// markedBytes is how much of that counts, which leaves room for the white space that is taken out.
	markedBytes = 384
)

// Mark returns the mark of a string that a reply holds and a client echoes: an id, a signature or,
// failing those, its text. It depends neither on how the string was escaped nor on its white space,
// since clients trim and join texts.
func Mark(v Value) Hash {
	marked := make([]byte, 0, markedBytes)
	for _, c := range []byte(v.Head(markBytes)) {
		if c > ' ' && len(marked) < markedBytes {
			marked = append(marked, c)
		}
	}
	return Sum(marked)
}

// History is a request's messages, reduced to what tells one conversation from another.
// A reply is an unbroken run of the model's own items.
type History struct {
	// Replies has, for each reply, the hash of all that came before it. The hash leaves out what clients
	// change from one request to the next, such as thinking, cache markers and the system prompt.
	Replies []Hash
	// Unshown counts the earlier replies that only the provider has.
	Unshown int
	// Marks returns the marks of one reply: for each of its items the strongest that the client echoed.
	// An id is followed by its mark together with the text, for servers that give every reply the same id.
	Marks func(reply int) []Hash
	// Next is what Replies will hold for the reply to this request.
	Next Hash
	// Spans has the place of each reply among the dialect's items.
	Spans []Span

	inReply bool
}

// A Span is the items from First up to End.
type Span struct{ First, End int }

// Add takes the next item that counts, given its index and the hash of all before it.
func (h *History) Add(index int, fromModel bool, before Hash) {
	if fromModel && !h.inReply {
		h.Spans, h.Replies = append(h.Spans, Span{First: index}), append(h.Replies, before)
	}
	if h.inReply = fromModel; fromModel {
		h.Spans[len(h.Spans)-1].End = index + 1
	}
}

// End sets Next from the hash of all the items. If the last is the model's, what comes now joins that reply.
func (h *History) End(whole Hash) {
	if h.Next = whole; h.inReply {
		h.Next = h.Replies[len(h.Replies)-1]
	}
}

// EndsInReply reports whether the model is asked to go on with a reply that is already begun.
func (h *History) EndsInReply() bool {
	return len(h.Replies) > 0 && h.Next == h.Replies[len(h.Replies)-1]
}

// Last returns the place of the last reply, which is empty if there is none.
func (h *History) Last() Span {
	if len(h.Spans) == 0 {
		return Span{}
	}
	return h.Spans[len(h.Spans)-1]
}

// Tail returns the index of the first item after the last reply.
func (h *History) Tail() int { return h.Last().End }
