package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/door/slash"
	"effort/internal/router"
	"effort/internal/router/policy"
	"effort/internal/view/report"
)

const routePrefix = "effort route"

func newRouteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "route [LEVEL | NAME | model=MODEL | clear | on | off | reload | ...]",
		Short: "Set the level of a running conversation, as /route does in Claude Code",
		Long: "Steer a running conversation of any client: the one that this command runs inside, else the only active one\n" +
			"in this directory or anywhere.\n\n" + slash.Help(routePrefix, policy.Tables{Phases: policy.DefaultPhases()}),
		Args: cobra.ArbitraryArgs,
	}
	return inspect(cmd, "the conversation", route)
}

func route(in *inspection, args []string) error {
	line := strings.Join(args, " ")
	switch strings.ToLower(strings.TrimSpace(line)) {
	case "help":
		return printReply(in, nil, slash.Reply{Text: slash.Help(routePrefix, in.config.Tables())})
	case "reload":
		// A mistake in the file has already ended the command, so no process is asked to load one.
		if err := app.AskForReload(in.config.Paths); err != nil {
			return err
		}
		return printReply(in, nil, slash.Reply{Text: report.Clean(fmt.Sprintf(
			"Running agents and servers read %s again before their next request. Their flags and variables still win.", in.config.Paths.Config))})
	}

	// Corrections belong to no conversation.
	switch words := strings.Fields(strings.ToLower(line)); {
	case len(words) == 2 && words[0] == "wrong" && words[1] == "list":
		return listCorrections(in)
	case len(words) == 3 && words[0] == "wrong" && words[1] == "forget":
		return forgetCorrection(in, words[2])
	}

	ctx := in.cmd.Context()
	c, err := in.certain("conversation to route")
	if err != nil {
		return err
	}
	settings := app.Settings(in.config)
	// The agent may have been started with other flags than this command.
	if settings, err = router.AsLastDecided(ctx, in.store, c.ID, settings); err != nil {
		return err
	}
	runner := slash.Runner{
		Router: &router.Router{Store: in.store, Settings: func() router.Settings { return settings }},
		Store:  in.store,
		Config: func() *config.Config { return in.config },
		Reload: func() error { return app.AskForReload(in.config.Paths) },
		Prefix: routePrefix,
	}
	return printReply(in, c, runner.Run(ctx, slash.Request{Conversation: c.ID, Name: "route", Args: line}))
}

func printReply(in *inspection, c *report.Conversation, reply slash.Reply) error {
	if reply.Failed {
		return usageErrorf("%s", reply.Text)
	}
	text := reply.Text + "\n"
	if c != nil {
		text = fmt.Sprintf("%s\nConversation %s\n", text, c)
	}
	return printReport(in.cmd, struct {
		Conversation *report.Conversation `json:"conversation,omitempty"`
		Text         string               `json:"text"`
	}{c, reply.Text}, text)
}
