package responses

import (
	"slices"

	"effort/internal/client/habit"
	"effort/internal/router/step"
	"effort/internal/wire"
)

// UserMessage is what a message under the user's name amounts to, once injected text is set aside.
type UserMessage struct {
	// Typed says that the user wrote or attached something. Notice is a subagent's report.
	Typed        bool
	Text, Notice string
	Interruption bool
}

// ReadUserMessage reads one user item of a history that was saved to disk.
func ReadUserMessage(client *habit.Habits, saved wire.Value) UserMessage {
	m := readMessage(habit.Set{client}, newItem(saved, itemFacts{kind: user}))
	return UserMessage{Typed: m.typed, Text: m.text, Notice: m.notice, Interruption: m.interruption}
}

// ToolsWithEvidence is Tools without the Output of a call that can have no Source, which saves decoding most results.
func ToolsWithEvidence(call, out wire.Value) []step.Tool {
	tools := results(call, out)
	if slices.Contains(sourceTools, tools[0].Name) {
		return Tools(call, out)
	}
	for i := range tools {
		tools[i].ReadOnly = onlyReads(tools[i])
	}
	return tools
}
