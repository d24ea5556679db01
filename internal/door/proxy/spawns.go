package proxy

import (
	"time"

	"effort/internal/router/step"
	"effort/internal/wire"
)

// A subagent's own requests do not show what its call named, so that is read from the reply that made the call.

// spawnLasts allows for a call that waits for the user's permission.
const spawnLasts = 24 * time.Hour

func spawnNote(conversation, task string) string {
	return "spawn/" + conversation + "/" + wire.Sum([]byte(task)).String()
}

// noteSpawns keeps what the reply's new calls say of the subagents that they start.
func (x *exchange) noteSpawns() {
	for _, arguments := range x.reply.Spawns {
		habits := x.proxy.options.Clients.Named(x.step.Client)
		texts, task := habits.ReadSpawn(arguments)
		for _, text := range texts {
			x.proxy.store.SaveNote(x.ctx, spawnNote(x.step.Conversation, habits.OwnWords(text)), task, x.now().Add(spawnLasts))
		}
	}
	x.reply.Spawns = nil
}

// recallSpawn completes a subagent's task from its call, if the proxy saw that.
func (x *exchange) recallSpawn(st *step.Step) {
	if st.Loop != step.Subagent || !st.StartsTurn() {
		return
	}
	// The note has only the fields that are set, so it adds to those of the step.
	if _, err := x.proxy.store.Note(x.ctx, spawnNote(st.Conversation, st.Text), x.now(), &st.Task); err != nil {
		x.fault("recall a subagent's call", err)
	}
}
