package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/client/known"
	"effort/internal/config"
	"effort/internal/store"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

// inspection is a run of a command that looks at the conversations in the store.
type inspection struct {
	invocation
	conversation  string
	store         *store.Store
	conversations *report.Conversations
	// unreadable is why the conversations could not be listed.
	unreadable error
}

// inspect is withConfig with --conversation, whose help starts with which, and with the store open. Nothing is created.
// A store that cannot be read fails the command only when it asks for a conversation.
func inspect(cmd *cobra.Command, which string, run func(in *inspection, args []string) error) *cobra.Command {
	in := &inspection{}
	cmd.Flags().StringVarP(&in.conversation, "conversation", "c", "", which+" with this `ID`, or its start or end")
	return withConfig(cmd, func(base invocation, args []string) error {
		in.invocation, in.store = base, inspectStore(cmd, base.config)
		defer in.store.Close()
		in.conversations, in.unreadable = report.LoadConversations(cmd.Context(), in.store, time.Now())
		return run(in, args)
	})
}

// inspectStore opens the store for reading. Under a gateway's config, a missing or mistyped user would pass for an idle one.
func inspectStore(cmd *cobra.Command, cfg *config.Config) *store.Store {
	switch users, user := config.Users(cfg), config.User.Get(cfg); {
	case users == nil || slices.Contains(users, user):
	case user == "":
		notify(cmd.ErrOrStderr(), "this shows none of the gateway's users: add --user with "+spelling.Or(users))
	default:
		notify(cmd.ErrOrStderr(), fmt.Sprintf("the user %q has no token: %s", user, spelling.Instead(user, users)))
	}
	return app.OpenStore(cfg, store.Options{Inspect: true})
}

// save writes a setting to the config file, and reads the settings again.
func (in *inspection) save(key, value string) (err error) {
	if err = config.Set(in.config.Paths.Config, key, value); err == nil {
		in.config, err = in.config.Reload()
	}
	return err
}

// isNamed is true for an empty --conversation too: a script's unset variable must not select another one.
func (in *inspection) isNamed() bool { return in.cmd.Flags().Changed("conversation") }

// namedID returns the whole id of the conversation that --conversation names, or "" without the flag.
func (in *inspection) namedID() (string, error) {
	if in.unreadable != nil || !in.isNamed() {
		return "", in.unreadable
	}
	c, err := in.conversations.Find(in.cmd.Context(), in.conversation)
	return c.ID, err
}

// meant returns the conversation that --conversation names, else the likeliest. It is nil when there is none.
func (in *inspection) meant() (*report.Conversation, error) {
	if in.unreadable != nil {
		return nil, in.unreadable
	}
	if !in.isNamed() {
		return in.conversations.Default(in.cmd.Context(), report.Here(known.SessionVariables()))
	}
	c, err := in.conversations.Find(in.cmd.Context(), in.conversation)
	if err != nil {
		return nil, err
	}
	return &c, nil
}

// certain is meant() for a command that changes a conversation, and so may not guess. Wanted completes "there is no".
func (in *inspection) certain(wanted string) (*report.Conversation, error) {
	c, err := in.meant()
	if err == nil && !in.isNamed() {
		c, err = in.conversations.Certain(in.cmd.Context(), report.Here(known.SessionVariables()))
	}
	if err == nil && c == nil {
		err = fmt.Errorf("there is no %s yet: send your agent a prompt, after `effort setup` or through `effort run claude`", wanted)
	}
	return c, err
}
