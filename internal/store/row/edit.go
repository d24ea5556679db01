// Package row holds the stored values that have no other home below the store, so that neither the store nor
// those who fill it depend on the other's code.
package row

// An Edit is one of the proxy's edits, linked to the one before it. The names are hashes, in hexadecimal.
type Edit struct {
	ID, Parent string
	// At is the place in the history that was edited, if any. It is not read back.
	At   string
	Body []byte
}

// An Anchor leads from a reply to its conversation, and to the newest edit that it saw.
type Anchor struct {
	Conversation, Edit string
}
