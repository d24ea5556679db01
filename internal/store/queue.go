package store

import (
	"cmp"
	"container/list"
	"context"
	"sync"
)

// write is a change that may wait in the queue. Once it is queued, only the writer touches it.
type write struct {
	// key is any comparable value, of a type that belongs to its table. A write replaces a waiting one with
	// the same key.
	key any
	// value is what queued returns for the key until the write is committed.
	value      any
	statements []statement
	// build, if set, makes the statements just before they are committed, which spares the request that work.
	build func() ([]statement, error)
	// commit, if set, stands in for statements, and takes the write out of the queue itself.
	commit func(context.Context) error
	// expendable marks a write that no later request depends on. Those go first when the queue is full.
	expendable bool
	// vital marks what the user said, and edits that have been sent. Those are committed first and never dropped.
	vital bool
}

// queue holds writes until they are committed, so that a read finds each one either here or in the database.
type queue struct {
	limit int

	mu sync.Mutex
	// The lists hold *write, oldest first.
	vital, needed, expendable list.List
	byKey                     map[any]*list.Element
	// dropped counts the writes given up that the database has not been told of.
	dropped int
}

func newQueue(limit int) *queue { return &queue{limit: limit, byKey: map[any]*list.Element{}} }

func (q *queue) listOf(w *write) *list.List {
	switch {
	case w.vital:
		return &q.vital
	case w.expendable:
		return &q.expendable
	default:
		return &q.needed
	}
}

func (q *queue) put(w *write) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if waiting := q.byKey[w.key]; waiting != nil {
		q.remove(waiting)
	}
	q.byKey[w.key] = q.listOf(w).PushBack(w)
	if len(q.byKey) <= q.limit {
		return
	}
	if oldest := cmp.Or(q.expendable.Front(), q.needed.Front()); oldest != nil {
		q.remove(oldest)
		q.dropped++
	}
}

func (q *queue) remove(element *list.Element) {
	w := element.Value.(*write)
	q.listOf(w).Remove(element)
	delete(q.byKey, w.key)
}

func (q *queue) get(key any) (any, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if element := q.byKey[key]; element != nil {
		return element.Value.(*write).value, true
	}
	return nil, false
}

func (q *queue) size() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.byKey)
}

func (q *queue) empty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.byKey) == 0 && q.dropped == 0
}

// waiting returns the queued writes, the most important first, and leaves them queued.
func (q *queue) waiting() []*write { return q.writesIn(&q.vital, &q.needed, &q.expendable) }

func (q *queue) waitingVital() []*write { return q.writesIn(&q.vital) }

func (q *queue) writesIn(lists ...*list.List) (writes []*write) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, from := range lists {
		for element := from.Front(); element != nil; element = element.Next() {
			writes = append(writes, element.Value.(*write))
		}
	}
	return writes
}

// done removes the writes, but not newer ones that have taken their keys.
func (q *queue) done(writes ...*write) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, w := range writes {
		if element := q.byKey[w.key]; element != nil && element.Value == w {
			q.remove(element)
		}
	}
}

// forget removes the write that waits under a key, if there is one.
func (q *queue) forget(key any) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if element := q.byKey[key]; element != nil {
		q.remove(element)
	}
}

// addDropped moves the count of dropped writes and returns it.
func (q *queue) addDropped(n int) int {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.dropped += n
	return q.dropped
}
