package responses

import "effort/internal/wire"

// UserMessage is what a message under the user's name amounts to, once injected text is set aside.
type UserMessage struct {
	// Typed says that the user wrote or attached something. Notice is a subagent's report.
	Typed        bool
	Text, Notice string
	Interruption bool
}

// ReadUserMessage reads one user item of a history that was saved to disk.
func ReadUserMessage(saved wire.Value) UserMessage {
	m := readMessage(item{Value: saved, kind: user})
	return UserMessage{Typed: m.typed, Text: m.text, Notice: m.notice, Interruption: m.interruption}
}
