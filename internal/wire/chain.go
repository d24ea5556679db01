package wire

import "effort/internal/router/level"

// A Chained request may name an earlier response in place of the history, which the provider has kept.
type Chained interface {
	Request
	// Previous returns the id of the response that the request continues, or "".
	Previous() string
	// Resume says what that response stands for. Queued holds input that the provider puts in front of the
	// request's own. Call it before anything else but Previous.
	Resume(past Past, queued []Value)
	// Kept reports whether the provider keeps the response for longer than a connection.
	Kept() bool
	// After returns what the response stands for, given the draft that went out.
	After(sent Draft, reply *Reply) Past
}

// Past is as much of a history as routing needs when the request does not show it.
type Past struct {
	// Hash is what the whole history would hash to, so that a client may go back to sending all of it.
	Hash    Hash `json:"hash"`
	Replies int  `json:"replies"`
	// Bytes is zero for a history that began out of our sight.
	Bytes int `json:"bytes,omitempty"`
	// SystemItems says that the history opens with a system prompt, and Opened that more follows.
	SystemItems bool `json:"system_items,omitempty"`
	Opened      bool `json:"opened,omitempty"`
	// ClientStated says that the client put a level in the history, and ClientLevel is the last one.
	ClientStated bool        `json:"client_stated,omitempty"`
	ClientLevel  level.Level `json:"client_level,omitzero"`
	// InHistory says that the client or the proxy did so, and Level is the one in force.
	InHistory   bool        `json:"in_history,omitempty"`
	Level       level.Level `json:"level,omitzero"`
	EndsInLevel bool        `json:"ends_in_level,omitempty"`
	// Recent is the dialect's memory of the last exchange. It holds text, so it is never stored.
	Recent any `json:"-"`
}

// UnseenPast stands for a response that did not pass through the proxy.
func UnseenPast(id string) Past { return Past{Hash: Sum([]byte(id)), Replies: 1, Opened: true} }
