package cli

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/store"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

// inspection is what the verbs that look at the store share: their flags, and then the open store.
type inspection struct {
	asJSON       bool
	conversation string

	cmd           *cobra.Command
	config        *config.Config
	store         *store.Store
	conversations *report.Conversations
	// unreadable is why the conversations could not be listed.
	unreadable error
}

// inspect gives a verb --json and --conversation, and runs it with the store open. Nothing is created.
// A store that cannot be read fails the verb only when it asks for a conversation.
func inspect(cmd *cobra.Command, conversationHelp string, run func(in *inspection, args []string) error) *cobra.Command {
	in := &inspection{cmd: cmd}
	cmd.Flags().BoolVar(&in.asJSON, "json", false, "print JSON")
	cmd.Flags().StringVarP(&in.conversation, "conversation", "c", "", conversationHelp)
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		if in.config, err = loadConfig(cmd); err != nil {
			return err
		}
		in.store = inspectStore(cmd, in.config)
		defer in.store.Close()
		in.conversations, in.unreadable = report.LoadConversations(cmd.Context(), in.store, time.Now())
		return run(in, args)
	}
	return cmd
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
		return in.conversations.Default(in.cmd.Context(), report.Here())
	}
	c, err := in.conversations.Find(in.cmd.Context(), in.conversation)
	if err != nil {
		return nil, err
	}
	return &c, nil
}

func (in *inspection) since(text string) (time.Time, error) {
	since, err := report.ParseSince(text, in.conversations.Now)
	if err != nil {
		return since, usageErrorf("--since: %w", err)
	}
	return since, nil
}

// print writes a report in the form that was asked for.
func (in *inspection) print(data any, text string) error {
	return printReport(in.cmd, in.asJSON, data, text)
}

func printReport(cmd *cobra.Command, asJSON bool, data any, text string) error {
	if asJSON {
		return report.WriteJSON(cmd.OutOrStdout(), data)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}

// certain is meant for a verb that changes a conversation, and so may not guess. Wanted completes "there is no".
func (in *inspection) certain(wanted string) (*report.Conversation, error) {
	c, err := in.meant()
	if err == nil && !in.isNamed() {
		c, err = in.conversations.Certain(in.cmd.Context(), report.Here())
	}
	if err == nil && c == nil {
		err = fmt.Errorf("there is no %s yet: start an agent with `effort run claude` or `effort run codex`, and send it a prompt", wanted)
	}
	return c, err
}
