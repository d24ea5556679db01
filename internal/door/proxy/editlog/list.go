package editlog

import "effort/internal/wire"

// An editList is an edit and all before it. It never changes, so the lists of a conversation's replies share their
// common part, and memory grows only with the number of edits. Nil is the empty list.
type editList struct {
	last   wire.Edit
	before *editList
	length int
}

func (l *editList) len() int {
	if l == nil {
		return 0
	}
	return l.length
}

func (l *editList) with(edit wire.Edit) *editList { return &editList{edit, l, l.len() + 1} }

// all returns the edits, oldest first.
func (l *editList) all() []wire.Edit {
	edits := make([]wire.Edit, l.len())
	for ; l != nil; l = l.before {
		edits[l.length-1] = l.last
	}
	return edits
}
