package wire

import (
	"math/rand/v2"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/zeebo/xxh3"
)

const (
	// memoOpening is how much of a list's start tells it from others. A shorter list is not worth remembering.
	memoOpening = 32 << 10
	memoLists   = 16
	memoEntries = 8192
)

// A Memo remembers what was read from the latest histories. A request repeats nearly all of the one before,
// and to hash an element is several times faster than to scan it. It holds no text, and is safe for
// concurrent use.
type Memo struct {
	// seed is secret, so that no text can be made to pass for another.
	seed uint64
	// A list is never changed once it is stored.
	lists *lru.Cache[uint64, any]
}

// NewMemo returns an empty memo.
func NewMemo() *Memo {
	lists, _ := lru.New[uint64, any](memoLists) // fails only for a size below 1
	return &Memo{seed: rand.Uint64(), lists: lists}
}

// Scanner is NewScanner for a document whose List calls use the memo.
func (m *Memo) Scanner(document []byte) *Scanner { return &Scanner{data: document, memo: m} }

func (m *Memo) sum(data []byte) uint64 { return xxh3.HashSeed(data, m.seed) }

// A Within is a value's place inside an element, which stays true when the element moves.
type Within struct{ from, to int32 }

// Within returns the place of a value in v. The value may be absent.
func (v Value) Within(inner Value) Within {
	if inner.Raw == nil {
		return Within{}
	}
	return Within{int32(inner.Start - v.Start), int32(inner.End() - v.Start)}
}

// At returns the value at a place in v.
func (v Value) At(place Within) Value {
	if place.to == 0 {
		return Value{}
	}
	return Value{Raw: v.Raw[place.from:place.to:place.to], Start: v.Start + int(place.from)}
}

type remembered[Facts any] struct {
	size  int
	sum   uint64
	facts Facts
}

// List reads the array that comes next into one Element for each of its own, up to one past limit.
// Scan reads an element and returns its facts, which must depend on nothing else and share no memory with it.
// It is not called for an element that the scanner's memo knows.
func List[Facts, Element any](s *Scanner, limit int, scan func(*Scanner) (Value, Facts), build func(Value, Facts) Element) (array Value, elements []Element) {
	var key uint64
	var before, now []remembered[Facts]
	start := s.pos
	remembers := s.memo != nil && len(s.data)-start >= memoOpening
	if remembers {
		key = s.memo.sum(s.data[start : start+memoOpening])
		stored, _ := s.memo.lists.Get(key)
		before, _ = stored.([]remembered[Facts])
		const newInARequest = 8
		now, elements = make([]remembered[Facts], 0, len(before)+newInARequest), make([]Element, 0, len(before)+newInARequest)
	}
	array = s.Array(func() {
		i, from := len(elements), s.pos
		if i > limit {
			return
		}
		var it remembered[Facts]
		if i < len(before) && s.passes(before[i].size, before[i].sum) {
			it = before[i]
		} else if value, facts := scan(s); s.err != nil {
			return
		} else if it.facts = facts; remembers && value.IsObject() {
			// Only an object says where it ends: 12 starts as 1 does.
			it.size, it.sum = len(value.Raw), s.memo.sum(value.Raw)
		}
		if elements = append(elements, build(s.since(from), it.facts)); remembers && i < memoEntries {
			now = append(now, it)
		}
	})
	if remembers && len(array.Raw) >= memoOpening {
		s.memo.lists.Add(key, now)
	}
	return array, elements
}

// passes moves past the next bytes if they have a sum.
func (s *Scanner) passes(size int, sum uint64) bool {
	end := s.pos + size
	if size == 0 || end > len(s.data) || s.memo.sum(s.data[s.pos:end]) != sum {
		return false
	}
	s.pos = end
	return true
}
